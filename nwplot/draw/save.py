"""A figure as the bytes of a file: the same bytes each time, with nothing about their origin."""

from collections.abc import Mapping
from io import BytesIO
from typing import Literal, get_args

from matplotlib.figure import Figure

from nwplot import limits
from nwplot.draw.theme import themed

Format = Literal["png", "svg", "pdf"]
FORMATS: tuple[Format, ...] = get_args(Format)

# What matplotlib adds unless told not to: the time, its version and its address.
_LEFT_OUT = {
    "png": ("Software",),
    "svg": ("Date", "Creator", "Format", "Type"),
    "pdf": ("CreationDate", "Creator", "Producer"),
}


def render(figure: Figure, format: Format, metadata: Mapping[str, str] | None = None) -> bytes:
    width, height = figure.bbox.size
    limits.PIXELS.check(width * height, f"a figure of {width:.0f} × {height:.0f} pixels")
    file = BytesIO()
    with themed():
        figure.savefig(
            file, format=format, metadata={**dict.fromkeys(_LEFT_OUT[format]), **(metadata or {})}
        )
    return file.getvalue()
