"""The table that `fit` prints, computed a chunk at a time so that memory stays bounded."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from nwplot.arrays import Floats
from nwplot.cli.options import Typed
from nwplot.cli.parser import refuse
from nwplot.errors import NwplotError
from nwplot.progress import progress
from nwplot.sample import Sample
from nwplot.scales.plain import Printer
from nwplot.stats.bands.kinds import BANDS
from nwplot.stats.fit import Fit

Named = list[tuple[str, Any]]

_CELLS_A_CHUNK = 2_000_000


@dataclass(frozen=True)
class Extras:
    """The columns that appear on request."""

    band: Sequence[str] = ()
    level: float = 0.95
    quantiles: Sequence[Typed] = ()
    density: Sequence[Typed] = ()
    slope: bool = False
    hdr: Sequence[Typed] = ()
    modes: bool = False

    def __post_init__(self) -> None:
        if not self.band:
            refuse("level", because="without --band")
        if len({BANDS[name].prefix for name in self.band}) < len(set(self.band)):
            raise NwplotError(f"--band {' '.join(self.band)} would fill the same columns twice")
        for name in ("quantiles", "density", "hdr"):
            if len(set(getattr(self, name))) < len(getattr(self, name)):
                raise NwplotError(f"--{name} repeats a value; give each once")


def chunks(
    fits: Sequence[Fit], places: Mapping[Sample, Floats], extras: Extras
) -> Generator[Named, None, None]:
    width = 8 + 2 * fits[0].sample.predictors + len(extras.quantiles) + len(extras.density)
    rows = max(1, _CELLS_A_CHUNK // width)
    printers = [
        scale.printer(np.concatenate([at[:, axis] for at in places.values()] + ends))
        for axis, scale in enumerate(fits[0].sample.x_scales)
        for ends in [[sample.x_limits[axis] for sample in places]]
    ]
    for fit in fits:
        _ = fit.sigma_t  # a rule that cannot work fails before any row is out
    with progress("fitting", sum(len(places[fit.sample]) for fit in fits)) as advance:
        for fit in fits:
            for start in range(0, len(places[fit.sample]), rows):
                at = places[fit.sample][start : start + rows]
                yield _unique(_places(fit.sample, at, printers), _results(fit, at, extras))
                advance(len(at))


def _places(sample: Sample, at: Floats, printers: Sequence[Printer]) -> Named:
    group = [] if sample.group_name is None else [(sample.group_name, [sample.group] * len(at))]
    cells = [printer(x) for printer, x in zip(printers, at.T, strict=True)]
    return [*group, *zip(sample.x_names, cells, strict=True)]


def _results(fit: Fit, points: Floats, extras: Extras) -> Named:
    names = fit.sample.x_names
    at = points[:, 0] if len(names) == 1 else points
    columns = _per_predictor("sigma", names, np.tile(fit.sigmas, (len(at), 1)))
    columns += [("sigma_t", np.full(len(at), fit.sigma_t))]
    sd = fit.sd(at)  # first, because its pass over the data also yields the mean
    columns += [("mean", fit.mean(at)), ("sd", sd)]
    columns += [*_bounds("", fit.spread(at)), ("support", fit.support(at))]
    for name, band in BANDS.items():
        if name in extras.band:
            columns += _bounds(band.prefix, fit.band(name, at, extras.level))
    if extras.quantiles:
        columns += _per_value("q", extras.quantiles, fit.quantile(at, extras.quantiles))
    if extras.density:
        columns += _per_value("p", extras.density, fit.density(at, extras.density))
    if extras.slope:
        columns += _per_predictor("slope", names, fit.slope(at).reshape(points.shape))
    columns += [(f"hdr_{level.text}", fit.hdr(at, level)) for level in extras.hdr]
    if extras.modes:
        columns.append(("modes", fit.modes(at)))
    return columns


def _bounds(prefix: str, band: tuple[Floats, Floats]) -> Named:
    return [(f"{prefix}lower", band[0]), (f"{prefix}upper", band[1])]


def _per_value(prefix: str, values: Sequence[Typed], table: Floats) -> Named:
    return [(f"{prefix}_{v.text}", column) for v, column in zip(values, table.T, strict=True)]


def _per_predictor(prefix: str, names: Sequence[str], table: Floats) -> Named:
    if len(names) == 1:
        return [(prefix, table[:, 0])]
    return [(f"{prefix}_{name}", column) for name, column in zip(names, table.T, strict=True)]


def _unique(places: Named, results: Named) -> Named:
    """Join the two. Of columns with one name, ours keeps it and the user's gets a number."""
    columns = places + results
    taken = {name for name, _ in columns}
    claimed = set()
    # From the right: the user's columns come first, and a predictor t's sigma before sigma_t.
    for index, (name, column) in reversed(list(enumerate(columns))):
        if name in claimed:
            name = next(new for k in count(1) if (new := f"{name}_{k}") not in taken)
            columns[index] = name, column
            taken.add(name)
        claimed.add(name)
    return columns
