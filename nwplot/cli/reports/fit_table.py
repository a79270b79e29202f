"""The table that `fit` prints, computed a chunk at a time so that memory stays bounded."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

import nwplot
from nwplot.arrays import Floats
from nwplot.cli.load import flat
from nwplot.cli.options import Typed
from nwplot.cli.parser import given, refuse
from nwplot.cli.reports.places import Ground, Places
from nwplot.errors import NwplotError, needs, no_effect
from nwplot.progress import progress
from nwplot.sample import Sample
from nwplot.stats.bands.kinds import BANDS
from nwplot.stats.fit import Fit
from nwplot.stats.groups import Groups
from nwplot.stats.validate import probabilities_from

Named = list[tuple[str, Any]]

_CELLS_A_CHUNK = 2_000_000
_OF_ONE_CURVE = ("quantiles", "density", "slope", "hdr", "modes", "sigma_t")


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
    difference: tuple[str, str] | None = None
    jumps: bool = False

    def __post_init__(self) -> None:
        if self.jumps:
            refuse(*_OF_ONE_CURVE, "difference", "at", "at_file", "grid", because="beside --jumps")
            if set(self.band) - {"ci"}:
                raise no_effect("band", "beside --jumps, which have a confidence interval each")
            if not given("breaks"):
                raise needs("jumps", "breaks")
        elif self.difference:
            refuse(*_OF_ONE_CURVE, because="beside --difference")
            if not all(BANDS[name].of_mean for name in self.band):
                raise no_effect("band", "beside --difference, unless it is a confidence band")
            if not given("group"):
                raise needs("difference", "group")
        elif not self.band:
            refuse("level", because="without --band")
        if len({BANDS[name].prefix for name in self.band}) < len(set(self.band)):
            raise NwplotError(f"--band {' '.join(self.band)} would fill the same columns twice")
        for name in ("level", "quantiles", "hdr"):
            probabilities_from(getattr(self, name), name)
        for name in ("quantiles", "density", "hdr"):
            if len(set(getattr(self, name))) < len(getattr(self, name)):
                raise NwplotError(f"--{name} repeats a value; give each once")


class _Curve(NamedTuple):
    """A run of rows."""

    group: str | None
    points: Floats  # (M, p)
    results: Callable[[Floats], Named]  # for any of the points


def chunks(
    results: Sequence[Fit | Groups], places: Places, extras: Extras
) -> Generator[Named, None, None]:
    """`results` has an entry for each σ."""
    like = flat(results)[0].sample
    kind = _jumps if extras.jumps else _differences if extras.difference else _fits
    curves = kind(results, places, extras, like)
    rows = _CELLS_A_CHUNK // (8 + 2 * like.predictors + len(extras.quantiles) + len(extras.density))
    rows = max(rows, 1)
    # One spelling all the way down, or other programs fail to read the dates.
    distinct = {id(curve.points): curve.points for curve in curves}.values()
    axes = zip(like.x_scales, zip(*(points.T for points in distinct), strict=True), strict=False)
    printers = [scale.printer(np.concatenate(parts)) for scale, parts in axes]
    with progress("fitting", sum(len(curve.points) for curve in curves)) as advance:
        for group, points, evaluate in curves:
            for start in range(0, len(points), rows):
                at = points[start : start + rows]
                columns: Named = (
                    [] if group is None else [(str(like.group_name), [group] * len(at))]
                )
                columns += [(like.x_names[i], cells(at[:, i])) for i, cells in enumerate(printers)]
                yield _unique(columns, evaluate(at))
                advance(len(at))


def _fits(
    results: Sequence[Fit | Groups], places: Places, extras: Extras, like: Sample
) -> list[_Curve]:
    fits = [fit for fit in flat(results) if fit.is_fitted]
    groups = {fit.sample: Ground(partial(getattr, fit, "x"), fit.grid) for fit in fits}
    points = dict(zip(groups, places.points(list(groups.values()), like), strict=True))
    for fit in fits:
        _ = fit.sigma_t  # a rule that cannot work fails before any row is out
    return [_Curve(f.sample.group, points[f.sample], partial(_columns, f, extras)) for f in fits]


def _differences(
    results: Sequence[Fit | Groups], places: Places, extras: Extras, like: Sample
) -> list[_Curve]:
    def columns(a: Fit, difference: Any, at: Floats) -> Named:
        band = difference.confidence(at, extras.level, "simultaneous" in extras.band)
        found = [("difference", difference.mean(at)), ("se", difference.se(at))]
        return [*(_widths(a, at) if len(results) > 1 else []), *found, *_limits("ci_", band)]

    assert extras.difference is not None
    pairs = [each.pair(*extras.difference) for each in results if isinstance(each, Groups)]
    differences = [nwplot.difference(a, b) for a, b in pairs]
    both = Ground(lambda: np.concatenate([fit.x for fit in pairs[0]]), differences[0].grid)
    [points] = places.points([both], like)
    return [
        _Curve(None, points, partial(columns, a, difference))
        for (a, _), difference in zip(pairs, differences, strict=True)
    ]


def _jumps(
    results: Sequence[Fit | Groups], _places: Places, extras: Extras, _like: Sample
) -> list[_Curve]:
    def columns(fit: Fit, jump: Any, _at: Floats) -> Named:
        cells = {"sigma": fit.sigmas[0]} if len(results) > 1 else {}
        cells |= {"jump": jump.jump, "se": jump.se, "ci_lower": jump.lower, "ci_upper": jump.upper}
        return [(name, np.array([value])) for name, value in cells.items()]

    return [
        _Curve(fit.sample.group, np.array([[jump.at]]), partial(columns, fit, jump))
        for fit in flat(results)
        if fit.is_fitted
        for jump in fit.jumps(extras.level)
    ]


def _columns(fit: Fit, extras: Extras, at: Floats) -> Named:
    columns = [*_widths(fit, at), ("sigma_t", np.full(len(at), fit.sigma_t))]
    sd = fit.sd(at)  # first, because its pass over the data also yields the mean
    columns += [("mean", fit.mean(at)), ("sd", sd)]
    columns += [*_limits("", fit.spread(at)), ("support", fit.support(at))]
    for name, band in BANDS.items():
        if name in extras.band:
            columns += _limits(band.prefix, fit.band(name, at, extras.level))
            columns += [("se", fit.se(at))] if band.of_mean else []
    if extras.quantiles:
        columns += _per_value("q", extras.quantiles, fit.quantile(at, extras.quantiles))
    if extras.density:
        columns += _per_value("p", extras.density, fit.density(at, extras.density))
    if extras.slope:
        columns += _per_predictor("slope", fit, fit.slope(at))
    columns += [(f"hdr_{level.text}", fit.hdr(at, level)) for level in extras.hdr]
    if extras.modes:
        columns.append(("modes", fit.modes(at)))
    return columns


def _widths(fit: Fit, at: Floats) -> Named:
    return _per_predictor("sigma", fit, fit.sigma_at(at))


def _limits(prefix: str, band: tuple[Floats, Floats]) -> Named:
    return [(f"{prefix}lower", band[0]), (f"{prefix}upper", band[1])]


def _per_value(prefix: str, values: Sequence[Typed], table: Floats) -> Named:
    return [(f"{prefix}_{v.text}", column) for v, column in zip(values, table.T, strict=True)]


def _per_predictor(prefix: str, fit: Fit, table: Floats) -> Named:
    if table.ndim == 1:
        return [(prefix, table)]
    return [(f"{prefix}_{name}", table[:, i]) for i, name in enumerate(fit.sample.x_names)]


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
