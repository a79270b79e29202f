"""The record of what was drawn, as a baseline's PNG carries it.

Users keep these files for years: a change of layout needs a new version, and a reader for the old.
"""

import base64
import json
import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from nwplot.arrays import Floats
from nwplot.baseline.picture import open_png
from nwplot.draw.appearance import Appearance
from nwplot.draw.record import Drawn, Series
from nwplot.errors import NwplotError

KEY = "nwplot-baseline"
VERSION = 3
HOW_TO_STORE = "store this figure with --update (in Python, update=True)"

_DIGITS = 8  # of a series' scale: a hundredth of the tolerance
_MOST_BYTES = 256 << 20
_SIGNS_OF_DAMAGE = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)


def encode(record: Drawn) -> dict[str, str]:
    """PNG metadata: the version, a colon, and Base64 of zlib of JSON."""
    series = {
        name: {
            "scale": float(series.scale),
            "shape": series.values.shape,
            "values": _listed(series.values, series.scale),
            "x": None if series.x is None else _listed(series.x, span(series.x)),
        }
        for name, series in record.series.items()
    }
    parts: dict[str, Any] = {"texts": record.texts, "series": series}
    parts |= {"artists": record.artists or {}, "details": record.details or {}}
    text = json.dumps(parts, separators=(",", ":"), default=np.ndarray.tolist)
    return {KEY: f"{VERSION}:{base64.b64encode(zlib.compress(text.encode())).decode()}"}


def span(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float(np.ptp(finite)) if finite.size else 0.0


def _listed(values: Floats, scale: float) -> list[float | None]:
    places = _DIGITS - math.floor(math.log10(scale)) if scale > 0 else 400
    return [round(v, places) if math.isfinite(v) else None for v in values.ravel().tolist()]


def read(path: Path) -> Drawn:
    with open_png(path) as image:
        text = image.text.get(KEY)
    if text is None:
        raise NwplotError(
            f"{path} is a plain PNG with no baseline record (image optimisers remove it); "
            f"{HOW_TO_STORE}"
        )
    version, _, packed = str(text).partition(":")
    try:
        if int(version) in range(1, VERSION + 1):
            return _decode(packed, int(version))
        is_newer = int(version) > VERSION
    except _SIGNS_OF_DAMAGE:
        is_newer = False
    if is_newer:
        raise NwplotError(
            f"{path} is a version {version} baseline, newer than this nwplot reads ({VERSION}); "
            f"upgrade nwplot, or {HOW_TO_STORE}"
        )
    raise NwplotError(f"the record in {path} is damaged; restore the file, or {HOW_TO_STORE}")


def _decode(packed: str, version: int) -> Drawn:
    inflater = zlib.decompressobj()
    text = inflater.decompress(base64.b64decode(packed, validate=True), _MOST_BYTES)
    if not inflater.eof:  # the checksum comes last
        raise ValueError("cut short")
    record = json.loads(text)
    return Drawn(
        {name: str(text) for name, text in record["texts"].items()},
        {name: _series(**fields) for name, fields in record["series"].items()},
        *(
            {name: _appearance(traits) for name, traits in record[part].items()}
            for part in ("artists", "details")[: version - 1]
        ),
    )


def _appearance(traits: dict[str, Any]) -> Appearance:
    if len(traits.get("outline", ())) % 4:
        raise ValueError("a segment has four numbers")
    return {
        trait: value if isinstance(value, str) else np.array(value, np.intp).reshape(len(value))
        for trait, value in traits.items()
    }


def _series(scale: float, shape: list[int], values: Any, x: Any) -> Series:
    if not math.isfinite(scale):
        raise ValueError("no scale")
    at = None if x is None else np.array(x, float).reshape(-1)
    return Series(np.array(values, float).reshape(shape), scale, at)
