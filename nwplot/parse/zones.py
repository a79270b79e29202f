"""Time zones, and their offsets at times that are given as days since 1970-01-01."""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

from nwplot.arrays import Floats, Indices
from nwplot.errors import NwplotError
from nwplot.parse.cells import quoted

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)
CALENDAR = (-718_000.0, 2_932_000.0)  # years 4 to 9997, with room for a tick either side


def zone_named(name: str) -> tzinfo:
    """`UTC`, `+09:00` or `Asia/Tokyo`."""
    try:
        if name[0] in "+-":
            return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo or UTC
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise NwplotError(f"the time zone {quoted(name)} is unknown") from None


def zone_offsets(zone: tzinfo, days: Floats, *, are_local: bool = False) -> Floats:
    """How far the zone is ahead of UTC, in days. A local time that occurs twice is the first."""
    if (fixed := zone.utcoffset(None)) is not None:
        return np.full(len(days), fixed / DAY)

    def at(times: Floats) -> Floats:
        moments = (EPOCH + day * DAY for day in times.clip(*CALENDAR))
        zoned = (m.replace(tzinfo=zone) if are_local else m.astimezone(zone) for m in moments)
        return np.array([(moment.utcoffset() or timedelta()) / DAY for moment in zoned])

    # Asking the zone is slow: once a day, and each quarter of an hour on days when clocks change.
    whole, which = whole_days(days)
    first = at(whole)
    offsets, changing = first[which], (first != at(whole + 1))[which]
    quarters, which = np.unique(np.floor(days[changing] * 96 + 1e-9), return_inverse=True)
    offsets[changing] = at((quarters + 0.5) / 96)[which]
    return offsets


def whole_days(days: Floats) -> tuple[Floats, Indices]:
    """Few enough whole days to work through, and on which of them each time falls."""
    whole = np.floor(np.where(np.isnan(days), 0, days))
    if len(whole) and np.ptp(whole) < len(whole):
        return np.arange(whole.min(), whole.max() + 1), (whole - whole.min()).astype(np.intp)
    return np.unique(whole, return_inverse=True)
