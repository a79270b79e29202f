"""The manual's examples and links work, and imports point one way."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, SAMPLE_DATA

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = ["stats", "io", "draw", "cli"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE_DATA, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pages_with("console")
def test_shell_examples_run(page, folder):
    for command in re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE):
        done = subprocess.run([sys.executable, "-m", *shlex.split(command)], capture_output=True)
        assert done.returncode == 0, (command, done.stderr)
        assert b"Warning" not in done.stderr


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


def test_imports_point_down():
    def rank(parts):
        return LAYERS.index(parts[1]) if len(parts) > 1 and parts[1] in LAYERS else -1

    entry_points = {ROOT / "nwplot" / "__init__.py", ROOT / "nwplot" / "__main__.py"}
    for path in set((ROOT / "nwplot").rglob("*.py")) - entry_points:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("nwplot"):
                assert rank(node.module.split(".")) <= rank(path.relative_to(ROOT).parts), path
