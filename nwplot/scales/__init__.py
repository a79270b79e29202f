"""How an axis' values are typed, printed, ticked, and turned into the model's coordinates."""

from nwplot.scales.cyclic import CalendarCycle, CyclicScale
from nwplot.scales.duration import DurationScale
from nwplot.scales.log import LogScale
from nwplot.scales.plain import Scale, Ticks
from nwplot.scales.time import TimeScale

__all__ = [
    "CalendarCycle",
    "CyclicScale",
    "DurationScale",
    "LogScale",
    "Scale",
    "Ticks",
    "TimeScale",
]
