"""The options that figures share, and the checks on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from nwplot import limits
from nwplot.errors import NwplotError, OptionError, no_effect
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

STYLES = ("default", "classic", "book")
DEFAULT_DPI = 150.0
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
    style: str = "default"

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


def limits_on(scale: Scale, name: str, given: Sequence[Any]) -> tuple[float, float]:
    """The ends of the user's window, in the model's coordinates."""
    try:
        low, high = map(scale.coordinate, given)
    except NwplotError as error:
        raise OptionError(name, f"cannot be used: {error}") from None
    if not 0 < high - low < math.inf:
        raise OptionError(name, f"must go from low to high, not {given[0]} {given[1]}")
    return low, high


def _pair(name: str, given: Sequence[Any]) -> tuple[Any, Any]:
    try:
        first, second = given if name == "xlim" else map(float, given)
    except (TypeError, ValueError):
        raise OptionError(name, f"must be two numbers, not {given!r}") from None
    return first, second


def _spell(pair: Sequence[float]) -> str:
    return f"{pair[0]:g} {pair[1]:g}"


def _check_cmap(name: str) -> None:
    from matplotlib import colormaps

    if not isinstance(name, str):
        raise OptionError("cmap", "must be the name of a colour map that matplotlib has registered")
    if name not in colormaps:
        near = get_close_matches(str(name), list(colormaps)) or ["viridis", "magma", "Greys"]
        raise NwplotError(f"matplotlib has no colour map {name!r}; try {', '.join(near)}")


def fit_list(fits: Fit | Sequence[Fit], figure: str) -> list[Fit]:
    """One or more fits, within the limits on groups and on σ values for each."""
    listed = list(fits) if isinstance(fits, Sequence) else [fits]
    if not listed or not all(isinstance(fit, Fit) for fit in listed):
        raise NwplotError(f"{figure} takes a fit, or a list of fits, made by nwplot.fit(x, t)")
    groups = [fit.sample.group for fit in listed]
    limits.GROUPS.check(len(set(groups)), f"a figure of {len(set(groups))} groups")
    most = max(map(groups.count, groups))
    limits.SIGMAS.check(most, f"a figure of {most} fits")
    return list(dict.fromkeys(listed))


def curve_fits(fits: Fit | Sequence[Fit], figure: str) -> list[Fit]:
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


def axis_labels(sample: Sample, look: Look) -> tuple[str, str]:
    """The x and t labels: the user's, even if empty, or else the columns' names."""
    return (
        sample.x_scales[0].label(sample.x_names[0]) if look.xlabel is None else look.xlabel,
        sample.t_name if look.tlabel is None else look.tlabel,
    )


def group_title(sample: Sample) -> str:
    if sample.group is None:
        return ""
    return f"{sample.group_name} = {sample.group}" if sample.group_name else sample.group
