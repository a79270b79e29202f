"""The options of figures, each declared and checked here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any, Literal, get_args

import numpy as np

from nwplot import limits
from nwplot.arrays import median
from nwplot.categories import columns_named
from nwplot.errors import NwplotError, OptionError, needs, no_effect, spelled
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.bands.kinds import BANDS, Band
from nwplot.stats.fit import Fit
from nwplot.stats.groups import Groups
from nwplot.stats.validate import level_from, probabilities_from

Fits = Fit | Sequence[Fit] | Mapping[Any, Fit]
STYLES = ("default", "classic", "book")
Format = Literal["png", "svg", "pdf"]
FORMATS: tuple[Format, ...] = get_args(Format)
DEFAULT_DPI = 150.0
_FEW_GROUPS = 3  # the prediction bands of any more overlap into one blur
_SPELLED_WITH_Y = {"ylim": "tlim", "ylabel": "tlabel"}
_LEAST_DPI = 20
_LEAST_INCHES = 1
_MOST_PIXELS_A_SIDE = 65_000  # PNG viewers and matplotlib's renderer give up near 2¹⁶


@dataclass(frozen=True)
class Look:
    """How a figure is framed, labelled and coloured. None leaves the choice to the figure."""

    xlim: Sequence[Any] | None = None  # numbers, dates or text, in the data's own units
    tlim: Sequence[float] | None = None
    size: Sequence[float] | None = None  # width and height in inches
    dpi: float | None = None
    title: str | None = None
    xlabel: str | None = None
    tlabel: str | None = None
    cmap: str | None = None
    colors: Sequence[str] | None = None  # of the fits, in their order
    legend: bool = True
    style: str = "default"

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Look":
        known = [field.name for field in fields(cls)]
        for other, name in _SPELLED_WITH_Y.items():
            if other in keywords and name in keywords:
                raise OptionError(other, f"is another name for {name}; give one of them")
        keywords = {_SPELLED_WITH_Y.get(name, name): value for name, value in keywords.items()}
        for name in keywords.keys() - known:
            near = get_close_matches(name, [*known, *(field.name for field in fields(Layers))])
            advice = f"try {near[0]}" if near and near[0] != name else "see the function's help"
            raise OptionError(name, f"is not an option of this figure; {advice}")
        return cls(**keywords)

    def __post_init__(self) -> None:
        for name in ("xlim", "tlim", "size"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _pair(name, getattr(self, name)))
        if self.tlim is not None:
            limits_on(Scale(), "tlim", self.tlim)
        if self.dpi is not None and not _LEAST_DPI <= self.dpi < math.inf:
            raise OptionError("dpi", f"must be a number of at least {_LEAST_DPI}, not {self.dpi:g}")
        if self.size is not None:
            if not all(side >= _LEAST_INCHES for side in self.size):
                raise OptionError(
                    "size", f"must be at least 1 inch each way, not {_spell(self.size)}"
                )
            self.check_pixels(self.size)
        if self.style not in STYLES:
            raise OptionError("style", f"cannot be {self.style!r}; choose from {', '.join(STYLES)}")
        if self.cmap is not None:
            _check_cmap(self.cmap)
        if self.colors is not None:
            object.__setattr__(self, "colors", _colours(self.colors))

    def check_pixels(self, size: Sequence[float]) -> None:
        """Refuse a figure of `size` inches that has too many pixels at this resolution."""
        dpi = self.dpi or DEFAULT_DPI
        subject = f"a size of {size[0]:g} × {size[1]:g} inches at {dpi:g} dpi"
        limits.PIXELS.check(size[0] * dpi * size[1] * dpi, subject)
        limits.Limit(_MOST_PIXELS_A_SIDE, "65,000 pixels a side").check(max(size) * dpi, subject)

    def refuse(self, names: Sequence[str], reason: str) -> None:
        """Refuse any of the options `names` that is set, since it would do nothing."""
        for name in names:
            if getattr(self, name) != getattr(Look, name):
                raise no_effect(name, reason)


@dataclass(frozen=True)
class Layers:
    """What a panel shows."""

    band: str | None = None  # None leaves the choice to the figure
    level: float | None = None
    quantiles: Sequence[float] = ()
    hdr: Sequence[float] = ()
    modes: bool = False
    mean: bool = True
    density: bool = True
    points: bool = True
    # The figure sets the rest.
    textbook: bool = False  # its notation, p(t|x) in its own units, curves from edge to edge
    outcomes: bool = False  # t is a probability
    graded: bool = True  # play down whatever rests on an observation or two

    def __post_init__(self) -> None:
        if self.band not in (None, "none", *BANDS):
            raise OptionError("band", f"must be one of {', '.join(BANDS)}, none, not {self.band!r}")
        if self.level is not None:
            object.__setattr__(self, "level", level_from(self.level))
        for name in ("quantiles", "hdr"):
            shares = np.unique(probabilities_from(getattr(self, name), name))
            object.__setattr__(self, name, tuple(shares.tolist()))

    @property
    def kind(self) -> Band | None:
        return BANDS.get(self.band or "none")

    @property
    def coverage(self) -> float:
        return self.level or 0.95

    @property
    def claims_coverage(self) -> bool:
        return self.kind is not None and self.kind.takes_level

    @property
    def need_sigma_t(self) -> bool:
        banded = self.kind is not None and self.kind.needs_sigma_t
        return bool(self.density or banded or self.quantiles or self.hdr or self.modes)


def limits_on(scale: Scale, name: str, given: Sequence[Any]) -> tuple[float, float]:
    """The ends of the user's window, in the model's coordinates."""
    try:
        low, high = map(scale.coordinate, given)
    except NwplotError as error:
        raise OptionError(name, f"cannot be used: {error}") from None
    if scale.cycle and high == scale.cycle[0]:
        high = scale.cycle[1]
    if not 0 < high - low < math.inf:
        raise OptionError(name, f"must go from low to high, not {given[0]} {given[1]}")
    return low, high


def _pair(name: str, given: Sequence[Any]) -> tuple[Any, Any]:
    try:
        first, second = given if name == "xlim" else map(float, given)
    except (TypeError, ValueError):
        raise OptionError(name, f"must be two numbers, not {given!r}") from None
    return first, second


def _colours(given: Any) -> tuple[str, ...]:
    from matplotlib.colors import is_color_like, to_hex

    # matplotlib would read a list of three numerals as one colour, where each is a grey.
    listed = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
    for colour in listed or [None]:
        if not is_color_like(colour):
            raise OptionError("colors", f"must be like teal or #1f77b4, not {colour!r}")
    return tuple(map(to_hex, listed))


def _spell(pair: Sequence[float]) -> str:
    return f"{pair[0]:g} {pair[1]:g}"


def _check_cmap(name: str) -> None:
    from matplotlib import colormaps

    if not isinstance(name, str):
        raise OptionError("cmap", "must be the name of a colour map that matplotlib has registered")
    if name not in colormaps:
        near = get_close_matches(str(name), list(colormaps)) or ["viridis", "magma", "Greys"]
        raise NwplotError(f"matplotlib has no colour map {name!r}; try {', '.join(near)}")


def fit_list(fits: Fits, figure: str) -> list[Fit]:
    """One or more fits in the model's coordinates, within the limits on groups and σ values."""
    listed: list[Any] = list(fits) if isinstance(fits, Sequence) else [fits]
    if isinstance(fits, Mapping):
        listed = list(fits.values())
    if not listed or not all(isinstance(fit, Fit) for fit in listed):
        raise NwplotError(f"{figure} takes a fit, or a list of fits, made by nwplot.fit(x, t)")
    if isinstance(fits, Mapping):
        listed = [
            f if f.sample.group == str(name) else f.labelled(str(name)) for name, f in fits.items()
        ]
    groups = [fit.sample.group for fit in listed]
    limits.GROUPS.check(len(set(groups)), f"a figure of {len(set(groups))} groups")
    most = max(map(groups.count, groups))
    limits.SIGMAS.check(most, f"a figure of {most} fits")
    return [fit.transformed for fit in dict.fromkeys(listed)]


def curve_fits(fits: Fits, figure: str) -> list[Fit]:
    """Fits that can share an x axis."""
    listed = fit_list(fits, figure)
    for sample in (fit.sample for fit in listed):
        if sample.predictors > 1:
            raise NwplotError(
                f"{figure} draws one predictor, not {sample.predictors} "
                f"({', '.join(sample.x_names)}); choose one, or use surface"
            )
    if len({(type(f.sample.x_scales[0]), type(f.sample.t_scale)) for f in listed}) > 1:
        raise NwplotError(
            "dates, plain numbers and logarithms cannot share an axis; draw them apart"
        )
    return listed


def shows_sigma_t(fits: Fits, facet: bool = False, difference: Any = None, **options: Any) -> bool:
    """Whether σₜ would make any difference to `plot` with these arguments."""
    asked = Layers(**{f.name: options.pop(f.name) for f in fields(Layers) if f.name in options})
    facets = facets_of(curve_fits(fits, "plot"), facet, difference)
    layers = settled(asked, Look.of(options), facets, difference is not None)
    return layers.textbook or layers.need_sigma_t


def facets_of(fits: list[Fit], facet: bool, difference: Sequence[str] | None) -> list[list[Fit]]:
    """The fits of each panel."""
    groups: dict[str | None, list[Fit]] = {}
    for fit in fits:
        groups.setdefault(fit.sample.group, []).append(fit)
    if list(groups) == [None] and (facet or difference is not None):
        raise needs("facet" if facet else "difference", "group")
    if difference is None:
        return list(groups.values()) if facet else [fits]
    if facet:
        raise no_effect("facet", f"with {spelled('difference')}")
    if isinstance(difference, str) or np.shape(difference) != (2,):
        raise OptionError("difference", f"must name two groups, not {difference!r}")
    if len(groups) < len(fits):
        raise OptionError("difference", f"compares two fits; give one {spelled('sigma')}")
    return [list(Groups({fit.sample.group: fit for fit in fits}).pair(*difference))]


def settled(asked: Layers, look: Look, facets: list[list[Fit]], compares: bool) -> Layers:
    """The layers that will be drawn. An option that would change nothing is refused."""
    textbook = look.style == "book"
    outcomes = not textbook and facets[0][0].sample.outcomes is not None
    band = asked.band
    if band is None:
        if textbook:
            band = "spread"
        elif outcomes or compares or len({fit.sample for fit in facets[0]}) > _FEW_GROUPS:
            band = "ci"
        else:  # a band's edges would pass for two more quantiles, or for a region's
            band = (
                "none" if (asked.quantiles or asked.hdr) and asked.level is None else "prediction"
            )
    alone = all(len(members) == 1 for members in facets)
    if not asked.density and not outcomes and (textbook or not alone):
        where = "in the book style" if alone else "where several fits share a panel"
        raise no_effect("density", f"{where}, as no heatmap is drawn")
    density = asked.density and alone and not textbook and not outcomes
    if not density:
        look.refuse(["cmap"], "without a heatmap")
    layers = replace(asked, band=band, density=density, textbook=textbook, outcomes=outcomes)
    if asked.level is not None and not (layers.claims_coverage or facets[0][0].breaks.size):
        raise no_effect("level", f"with {spelled('band', band)}")
    return layers


def held_values(sample: Sample, hold: Mapping[str, Any] | None) -> dict[int, float]:
    """The value of each predictor past the second: the user's, or else its median."""
    further = sample.x_names[2:]
    if hold and not further:
        raise no_effect("hold", "with two predictors, which are the axes")
    held: dict[int, float] = {}
    for name, value in (hold or {}).items():
        if len(found := columns_named(name, further)) != 1:
            raise OptionError("hold", f"cannot take {name!r}; choose from {', '.join(further)}")
        index = 2 + found[0]
        if index in held:
            raise OptionError("hold", f"names {sample.x_names[index]} twice")
        try:
            held[index] = sample.x_scales[index].coordinate(value)
        except NwplotError as error:
            raise OptionError("hold", f"cannot be used for {name}: {error}") from None
    rest = range(2, sample.predictors)
    return {i: held[i] if i in held else float(median(sample.x[:, i], sample.counts)) for i in rest}
