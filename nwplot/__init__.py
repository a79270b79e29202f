"""Kernel regression with the whole conditional distribution: numbers and figures."""

from importlib import import_module
from typing import TYPE_CHECKING

from nwplot.errors import NwplotError

if TYPE_CHECKING:
    from nwplot.api.fitting import fit
    from nwplot.baseline import check
    from nwplot.draw.figures.fig import fig
    from nwplot.draw.figures.plot import plot
    from nwplot.draw.figures.surface import surface
    from nwplot.draw.figures.sweep import sweep
    from nwplot.stats.comparison import difference
    from nwplot.stats.fit import Fit
    from nwplot.stats.groups import Groups

__version__ = "0.3.0"
__all__ = [
    "Fit",
    "Groups",
    "NwplotError",
    "check",
    "difference",
    "fig",
    "fit",
    "plot",
    "surface",
    "sweep",
]

# Imported on first use, so that `nwplot --help` loads neither numpy nor matplotlib.
_HOMES = {
    "Fit": "nwplot.stats.fit",
    "Groups": "nwplot.stats.groups",
    "check": "nwplot.baseline",
    "difference": "nwplot.stats.comparison",
    "fig": "nwplot.draw.figures.fig",
    "fit": "nwplot.api.fitting",
    "plot": "nwplot.draw.figures.plot",
    "surface": "nwplot.draw.figures.surface",
    "sweep": "nwplot.draw.figures.sweep",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'nwplot' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
