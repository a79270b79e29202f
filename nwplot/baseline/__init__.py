"""Regression checks on figures, which compare what was drawn rather than pixels."""

import os
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from nwplot.baseline import picture, stored
from nwplot.baseline.compare import changes
from nwplot.draw.page.figure import render
from nwplot.draw.record import Drawn, drawn
from nwplot.errors import NwplotError
from nwplot.io.files import atomic_output

_MOST_LINES = 12


class BaselineMismatch(AssertionError):
    """The figure differs from its baseline, or has none yet."""


def check(figure: Figure, baseline: str | Path, update: bool = False) -> None:
    """Raise AssertionError, saying what changed, unless `figure` shows what `baseline` shows.

    `baseline` is a PNG that a call with `update=True` stored. A difference also writes
    BASELINE-diff.png beside it. A file that is not a readable baseline raises NwplotError.
    """
    __tracebackhide__ = True  # pytest points at the caller
    path = baseline_path(baseline)
    if update:
        _write(path, render(figure, "png", stored.encode(drawn(figure))))
    elif found := changes(load(path), drawn(figure)):
        raise BaselineMismatch(_report(figure, path, found))
    with suppress(OSError):
        if picture.is_ours(diff_path(path)):
            diff_path(path).unlink()


def baseline_path(baseline: str | Path) -> Path:
    if Path(baseline).suffix.lower() != ".png":
        raise NwplotError(f"a baseline's name must end in .png, not {str(baseline)!r}")
    return Path(baseline)


def diff_path(baseline: Path) -> Path:
    return baseline.with_name(f"{baseline.stem}-diff.png")


def load(baseline: Path) -> Drawn:
    if not baseline.exists():
        raise BaselineMismatch(f"there is no baseline {baseline}; {stored.HOW_TO_STORE}")
    return stored.read(baseline)


def _write(path: Path, content: bytes) -> None:
    with atomic_output(path) as file:
        file.write(content)


def _report(figure: Figure, path: Path, found: list[str]) -> str:
    lines = found[:_MOST_LINES]
    if len(found) > _MOST_LINES:
        lines.append(f"and {len(found) - _MOST_LINES} more")
    try:
        if os.path.lexists(diff_path(path)) and not picture.is_ours(diff_path(path)):
            raise NwplotError(f"{diff_path(path)} is a file that no check made; move it away")
        _write(diff_path(path), picture.side_by_side(path, BytesIO(render(figure, "png"))))
        where = f"{diff_path(path)} shows before, after and the difference"
    except NwplotError as error:  # a read-only checkout must still hear what changed
        where = f"No picture of the difference: {error}"
    advice = f"{where}.\nIf the change is intended, {stored.HOW_TO_STORE}."
    return "\n  ".join([f"the figure differs from {path}:", *lines]) + f"\n{advice}"
