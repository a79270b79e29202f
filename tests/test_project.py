"""The manual's examples and links work, and imports point one way, and names are not reused."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from importlib.util import resolve_name

import pytest
from support import ROOT, SAMPLE_DATA

from nwplot.cli import run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "tests" / "data" / "released").glob("*.md"))
# From the bottom up. A module may import from its own layer and from those below.
LAYERS = [
    {"arrays", "categories", "errors", "limits", "progress", "__version__"},
    {"parse"},
    {"scales"},
    {"columns", "convert", "datasets", "sample"},
    {"stats"},
    {"io"},
    {"api", "sklearn", "Fit", "Groups", "difference", "fit"},
    {"draw", "fig", "plot", "surface", "sweep"},
    {"baseline", "check"},
    {"cli", "__init__", "__main__"},
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands_of(page):
    return re.findall(r"^\$ nwplot (.*)", "".join(blocks(page, "console")), re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page",
        [page for page in PAGES + RELEASED if blocks(page, language)],
        ids=lambda page: page.name,
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE_DATA, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pages_with("console")
@pytest.mark.filterwarnings("error")  # or the command would show a warning as a note, and go on
def test_shell_examples_run(page, folder, capfd):
    commands = commands_of(page)
    assert commands
    if page in RELEASED:  # those that today's manual still shows are run there
        current = {command for each in PAGES for command in commands_of(each)}
        commands = [c for c in commands if c not in current or "--check" in c]
    for command in commands:
        assert run(shlex.split(command)) == 0, (command, capfd.readouterr().err)


@pages_with("python")
def test_python_examples_run(page, folder):
    code = "\n".join(blocks(page, "python"))
    code += "".join(f"\n{name}()" for name in re.findall(r"^def (test_\w+)", code, re.MULTILINE))
    environment = os.environ | {"UPDATE_FIGURES": "1"}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(
        r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', page.read_text(encoding="utf-8")
    )
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def layer(name):
    """The package's own `import nwplot` reaches everything, so it counts as the top."""
    part = [*name.split("."), "__init__"][1]
    return {each: rank for rank, parts in enumerate(LAYERS) for each in parts}[part]


def upward_imports(module, source):
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names += [f"{origin}.{alias.name}" for alias in node.names]
    return [n for n in names if n.split(".")[0] == "nwplot" and layer(n) > layer(module)]


def test_imports_point_down():
    for path in (ROOT / "nwplot").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        assert upward_imports(module, path.read_text(encoding="utf-8")) == [], module


@pytest.mark.parametrize(
    "line",
    [
        "import nwplot",
        "import nwplot.cli.load",
        "from nwplot import draw",
        "from nwplot import plot",
        "from ..io import read",
        "from .. import io",
        "def later():\n    from nwplot.draw.record import note",
    ],
)
def test_the_import_check_sees_every_spelling(line):
    assert upward_imports("nwplot.stats.local", line)


def test_no_name_stands_for_two_things():
    """Of files, and of what they offer. A command takes the name of the call that it makes."""
    names = Counter()
    for path in (ROOT / "nwplot").rglob("[!_]*.py"):
        body = [] if "commands" in path.parts else ast.parse(path.read_text(encoding="utf-8")).body
        nodes = (node.targets[0] if isinstance(node, ast.Assign) else node for node in body)
        offered = {getattr(node, "name", getattr(node, "id", "_")) for node in nodes}
        names.update(name for name in offered if name[0] != "_")
        names.update([path.name] if body else [])
    assert [name for name, count in names.items() if count > 1] == []
