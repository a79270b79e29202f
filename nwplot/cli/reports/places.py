"""The points at which `fit` evaluates: --at, --at-file and --grid."""

from collections.abc import Sequence

import numpy as np

from nwplot import limits
from nwplot.arrays import Floats
from nwplot.errors import NwplotError
from nwplot.io.dialect import Dialect
from nwplot.io.values import parse_value
from nwplot.sample import Sample

_DEFAULT_STEPS = 200
_SECONDS_A_DAY = 86_400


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
        places = dict.fromkeys(samples, np.array([_point(x, samples[0], dialect) for x in at]))
    elif at_file is not None:
        from nwplot.io.samples import read_points

        places = dict.fromkeys(samples, read_points(at_file, samples[0], dialect))
    else:
        steps = _steps(grid, samples[0].predictors, len(samples))
        places = {sample: _grid(sample, steps) for sample in samples}
    return places


def value_of(text: str, is_time: bool, dialect: Dialect, flag: str) -> float:
    try:
        return parse_value(text, is_time, dialect)
    except NwplotError as error:
        raise NwplotError(f"{flag}: {error}") from None


def _point(text: str, sample: Sample, dialect: Dialect) -> list[float]:
    comma_is_part_of_value = sample.x_is_time == (True,) or dialect.decimal == ","
    parts = [text] if sample.predictors == 1 and comma_is_part_of_value else text.split(",")
    if len(parts) != sample.predictors:
        remedy = (
            "there is one predictor; separate points with spaces"
            if sample.predictors == 1
            else f"a point needs {sample.predictors} values; write it as {','.join(sample.x_names)}"
        )
        raise NwplotError(f"--at {text}: {remedy}")
    pairs = zip(parts, sample.x_is_time, strict=True)
    return [value_of(part, is_time, dialect, "--at") for part, is_time in pairs]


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
    axes = []
    for (low, high), is_time in zip(sample.x_limits, sample.x_is_time, strict=True):
        axis = np.linspace(low, high, steps if high > low else 1)
        if is_time and (high - low) * _SECONDS_A_DAY > 60 * steps:
            axis[1:-1] = np.round(axis[1:-1] * _SECONDS_A_DAY) / _SECONDS_A_DAY
        axes.append(axis)
    return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), -1).reshape(-1, len(axes))
