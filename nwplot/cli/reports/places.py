"""The points at which `fit` evaluates: --at, --at-file and --grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nwplot import limits
from nwplot.arrays import Floats
from nwplot.cli.parser import Keywords
from nwplot.errors import NwplotError
from nwplot.sample import Sample

_DEFAULT_STEPS = 200


class Ground(NamedTuple):
    """Where one curve has data."""

    rows: Callable[[], Floats]  # the observations' predictors
    grid: Callable[[int], list[Floats]]  # so many steps along each predictor


@dataclass(frozen=True)
class Places:
    dialect: Keywords
    at: Sequence[str] = ()
    at_file: str | None = None
    grid: int | None = None

    def points(self, grounds: Sequence[Ground], like: Sample) -> list[Floats]:
        """Each ground's points, as (M, p) in the data's own units."""
        if "data" in self.at:
            if len(self.at) > 1:
                raise NwplotError("--at takes either `data` or values, not both")
            found = [ground.rows().reshape(-1, like.predictors) for ground in grounds]
            limits.POINTS.check(sum(map(len, found)), "--at data")
            return found
        if self.at:
            return [np.array([_point(text, like) for text in self.at])] * len(grounds)
        if self.at_file is not None:
            from nwplot.io.dialect import Dialect
            from nwplot.io.read import read_points

            dialect = Dialect(**self.dialect)
            return [read_points(self.at_file, dialect, like.x_names, like.x_scales)] * len(grounds)
        steps = self._steps(like.predictors, len(grounds))
        return [_crossed(ground.grid(steps)) for ground in grounds]

    def _steps(self, predictors: int, groups: int) -> int:
        if self.grid is None and predictors > 2:
            raise NwplotError(
                f"with {predictors} predictors there is no default grid; "
                "give --at, --at data, --at-file or a small --grid"
            )
        steps = self.grid or _DEFAULT_STEPS
        count = groups * steps**predictors
        limits.POINTS.check(count, f"--grid {steps}, which makes {count:,} points,")
        return steps


def _point(text: str, like: Sample) -> list[float]:
    # With one predictor, a comma may be part of a date or a number.
    parts = text.split(",") if like.predictors > 1 else [text]
    if len(parts) != like.predictors:
        names = ",".join(like.x_names)
        raise NwplotError(f"--at {text}: a point needs {like.predictors} values: {names}")
    try:
        return [scale.parse(part) for part, scale in zip(parts, like.x_scales, strict=True)]
    except NwplotError as error:
        remedy = "; separate points with spaces" if "," in parts[0] else ""
        raise NwplotError(f"--at: {error}{remedy}") from None


def _crossed(axes: list[Floats]) -> Floats:
    """The last predictor varies fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), -1).reshape(-1, len(axes))
