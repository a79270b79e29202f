"""The points at which `fit` evaluates: --at, --at-file and --grid."""

from collections.abc import Sequence

import numpy as np

from nwplot import limits
from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.io.dialect import Dialect
from nwplot.sample import Sample

_DEFAULT_STEPS = 200


def choose(
    samples: Sequence[Sample],
    dialect: Dialect,
    at: Sequence[str] = (),
    at_file: str | None = None,
    grid: int | None = None,
) -> dict[Sample, Floats]:
    """Each sample's evaluation points, as (M, p)."""
    if "data" in at:
        if len(at) > 1:
            raise NwplotError("--at takes either `data` or values, not both")
        places = {sample: sample.x for sample in samples}
        limits.POINTS.check(sum(map(len, samples)), "--at data")
    elif at:
        places = dict.fromkeys(samples, np.array([_point(x, samples[0]) for x in at]))
    elif at_file is not None:
        from nwplot.io.samples import read_points

        places = dict.fromkeys(samples, read_points(at_file, samples[0], dialect))
    else:
        steps = _steps(grid, samples[0].predictors, len(samples))
        places = {sample: _grid(sample, steps) for sample in samples}
    return places


def _point(text: str, sample: Sample) -> list[float]:
    # With one predictor, a comma may be part of a date or a number.
    parts = text.split(",") if sample.predictors > 1 else [text]
    if len(parts) != sample.predictors:
        names = ",".join(sample.x_names)
        raise NwplotError(f"--at {text}: a point needs {sample.predictors} values: {names}")
    try:
        return [scale.parse(part) for part, scale in zip(parts, sample.x_scales, strict=True)]
    except NwplotError as error:
        remedy = "; separate points with spaces" if "," in parts[0] else ""
        raise NwplotError(f"--at: {error}{remedy}") from None


def _steps(grid: int | None, predictors: int, groups: int) -> int:
    if grid is None and predictors > 2:
        raise NwplotError(
            f"with {predictors} predictors there is no default grid; "
            "give --at, --at data, --at-file or a small --grid"
        )
    steps = grid or _DEFAULT_STEPS
    count = groups * steps**predictors
    limits.POINTS.check(count, f"--grid {steps}, which makes {count:,} points,")
    return steps


def _grid(sample: Sample, steps: int) -> Floats:
    """Even steps across the sample's range; the last predictor varies fastest."""
    axes = [
        scale.grid(low, high, steps if high > low else 1)
        for (low, high), scale in zip(sample.x_limits, sample.x_scales, strict=True)
    ]
    return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), -1).reshape(-1, len(axes))
