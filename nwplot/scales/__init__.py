"""How an axis' values are typed, printed, ticked, and turned into the model's coordinates."""

from nwplot.scales.plain import Scale, Ticks
from nwplot.scales.time import TimeScale

__all__ = ["Scale", "Ticks", "TimeScale"]
