"""Grids on which straight segments follow a curve to a fraction of a pixel."""

from collections.abc import Callable

import numpy as np

from nwplot.arrays import Floats
from nwplot.draw.windows import Window

FIXED_POINTS = 401
TOLERANCE = 1 / 3000  # of the axis
_SPLIT = 4
_MOST_ADDED = 4000  # in one round


def fixed_grid(window: Window) -> Floats:
    """The points that every curve passes through, and that the record keeps."""
    return window.grid(FIXED_POINTS)


def starting_grid(window: Window, sigma: float, landmarks: Floats) -> Floats:
    """The fixed grid, finer for a small σ, plus `landmarks` that it might step over."""
    fixed = fixed_grid(window)
    parts = int(min(np.ceil(window.span / (FIXED_POINTS - 1) / sigma), 8))
    between = _inside(fixed[:-1], np.diff(fixed), parts)
    return np.unique(np.concatenate([fixed, between, landmarks[window.holds(landmarks)]]))


def refine(
    curves: Callable[[Floats], Floats], at: Floats, spans: Floats | float, rows: int
) -> tuple[Floats, Floats]:
    """Split the steps of `at` where `curves`, (M,) → (M, K), bend; return points and values.

    `spans` is the height of each curve's axis. A round costs a pass over the `rows` of data, and
    large data have their sharp steps only in sparse tails, so they get fewer rounds.
    """
    values = curves(at)
    finest = max((at[-1] - at[0]) * 1e-8, 16 * np.spacing(np.abs(at).max()))
    for _ in range(8 if rows <= 100_000 else 2):
        steps = np.diff(at)
        errors = np.where(steps > finest, _step_errors(at, values / spans), 0)
        worst = np.argsort(-errors, kind="stable")[: _MOST_ADDED // _SPLIT]
        rough = np.sort(worst[errors[worst] > TOLERANCE])
        if not rough.size:
            break
        added = _inside(at[rough], steps[rough], _SPLIT)
        at, order = np.unique(np.concatenate([at, added]), return_index=True)
        values = np.concatenate([values, curves(added)])[order]
    return at, values


def _inside(starts: Floats, steps: Floats, parts: int) -> Floats:
    return (starts[:, None] + steps[:, None] * np.arange(1, parts) / parts).ravel()


def _step_errors(at: Floats, values: Floats) -> Floats:
    """How far each segment may be from the curve, judged by the change of slope at its ends."""
    steps = np.diff(at)
    turns = np.abs(np.diff(np.diff(values, axis=0) / steps[:, None], axis=0)).max(axis=1)
    turns = np.pad(turns, 1)
    errors: Floats = np.maximum(turns[:-1], turns[1:]) * steps / 4
    return errors
