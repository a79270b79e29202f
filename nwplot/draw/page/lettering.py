"""Users' text: drawn as typed, in fonts that have its letters, and folded to fit."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.text import Text

from nwplot.progress import log

LINE_HEIGHT = 1.25  # in font sizes
_LATIN, _JAPANESE = "DejaVu Sans", "IPAexGothic"
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# One character of a script without spaces, or a word (or "σ = 1"), with the spaces after it.
_PIECE = re.compile(r"[\u2e80-\uffff] *|(?: = |[^ \u2e80-\uffff])+ *| +")


def make_literal(texts: Iterable[Text]) -> None:
    """Turn off markup in `texts`, and give those that need it the Japanese font."""
    missing = set()
    for text in texts:
        # Control characters have no glyph, and are not allowed in an SVG file.
        text.set(text=_CONTROL.sub(" ", text.get_text()), parse_math=False, usetex=False)
        if text.get_text().isascii():
            continue
        families = [*text.get_fontfamily(), _LATIN]
        if foreign := _lacking(_LATIN, text.get_text()):
            _register_japanese()
            families.append(_JAPANESE)
            missing |= _lacking(_JAPANESE, foreign)
        text.set_fontfamily(list(dict.fromkeys(families)))
    if missing:
        log.warning("the fonts have no glyph for %s", " ".join(sorted(missing)[:10]))


def width(text: str, size: float) -> float:
    """The width of the longest line, in points; the same under every matplotlib."""
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


def height(text: Text) -> float:
    """The height of all the lines, in points."""
    lines = text.get_text().count("\n") + 1 if text.get_text() else 0
    return lines * LINE_HEIGHT * font_size(text)


def font_size(text: Text) -> float:
    return text.get_fontproperties().get_size_in_points()


def folded(text: str, size: float, room: float, most_lines: int = 3) -> str:
    """`text` in lines at most `room` points wide; what `most_lines` cannot hold becomes "…"."""
    ems = max(room / size, 3)
    shown = text[: int(5 * ems * most_lines)]  # more than can fit, so a huge label costs nothing
    lines = [line for paragraph in shown.split("\n") for line in _lines(paragraph, ems)]
    if len(lines) > most_lines:
        last = lines[most_lines - 1]
        while width(last + "…", 1) > ems:
            last = last[:-1]
        lines[most_lines - 1 :] = [last + "…"]
    return "\n".join(lines)


def _lines(paragraph: str, ems: float) -> list[str]:
    lines = [""]
    for word in _PIECE.findall(paragraph):
        for piece in [word] if width(word.rstrip(), 1) <= ems else word:
            if width((lines[-1] + piece).rstrip(), 1) > ems:
                lines[-1:] = lines[-1].rstrip(), ""
            lines[-1] += piece
    return lines


@cache
def _advance(character: str) -> float:
    if _lacking(_LATIN, character):
        return 1.0  # Japanese glyphs are square
    font = _font(_LATIN)
    font.set_size(100, 72)
    return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def _lacking(family: str, characters: Iterable[str]) -> set[str]:
    return {c for c in characters if c != "\n" and ord(c) not in _alphabet(family)}


@cache
def _alphabet(family: str) -> frozenset[int]:
    return frozenset(_font(family).get_charmap())


def _font(family: str) -> FT2Font:
    return get_font(findfont(FontProperties(family=family, style="normal", weight="normal")))


@cache
def _register_japanese() -> None:
    # Importing the package would make its font everybody's default.
    font = distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")
    fontManager.addfont(str(font))
