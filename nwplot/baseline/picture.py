"""The before, after and difference picture of a failed check."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngImageFile, PngInfo

from nwplot.errors import NwplotError

_MARK = "nwplot-diff"
_LARGEST_PANEL = (2000, 2000)
_HIGHLIGHT = "#d6006e"
_GAIN = 8  # a change of a fraction of a pixel only tints its edges


@contextmanager
def open_png(file: Path | BytesIO) -> Iterator[PngImageFile]:
    try:
        with warnings.catch_warnings():
            # Pillow warns from 89 megapixels, below our own limit, and refuses from twice that.
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            opened = Image.open(file, formats=["PNG"])
        with opened as image:
            assert isinstance(image, PngImageFile)
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or not a PNG"
        raise NwplotError(
            f"cannot read the baseline {file}: {cause}; restore it, or renew it with --update"
        ) from None


def side_by_side(before: Path, after: BytesIO) -> bytes:
    old, new = _panel(before), _panel(after)
    size = width, height = max(old.width, new.width), max(old.height, new.height)
    old, new = _padded(old, size), _padded(new, size)
    panels = {"before": old, "after": new, "difference": _difference(old, new)}
    heading = max(24, width // 25)
    sheet = Image.new("RGB", (3 * width, heading + height), "#e5e7eb")
    font = ImageFont.load_default(0.7 * heading)
    for column, (name, panel) in enumerate(panels.items()):
        sheet.paste(panel, (column * width, heading))
        ImageDraw.Draw(sheet).text(((column + 0.5) * width, heading / 2), name, "black", font, "mm")
    mark = PngInfo()
    mark.add_text(_MARK, "1")
    file = BytesIO()
    sheet.save(file, "png", pnginfo=mark)
    return file.getvalue()


def is_ours(path: Path) -> bool:
    """Whether `path` is the picture of an earlier failure, not some other file of that name."""
    with suppress(NwplotError):
        if path.is_file() and not path.is_symlink():
            with open_png(path) as image:
                return _MARK in image.info
    return False


def _panel(file: Path | BytesIO) -> Image.Image:
    with open_png(file) as image:
        image.thumbnail(_LARGEST_PANEL)
        return image.convert("RGB")


def _padded(panel: Image.Image, size: tuple[int, int]) -> Image.Image:
    sheet = Image.new("RGB", size, "white")
    sheet.paste(panel)
    return sheet


def _difference(old: Image.Image, new: Image.Image) -> Image.Image:
    """The changed pixels in colour, over a pale copy of the new figure."""
    red, green, blue = ImageChops.difference(old, new).split()
    change = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    pale = new.convert("L").point(lambda grey: 205 + grey * 50 // 255).convert("RGB")
    pale.paste(_HIGHLIGHT, mask=change.point(lambda level: min(255, _GAIN * level)))
    return pale
