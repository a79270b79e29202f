"""A series of pictures above a chart with a cursor, as a web page or an animation."""

import base64
import html
from dataclasses import dataclass
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from nwplot.errors import NwplotError
from nwplot.io.files import atomic_output
from nwplot.limits import Limit

_MOST_PAGE_BYTES = 2_900_000
_SIDE = Limit(4000, "4,000 pixels a side in a sweep")
_CURSOR = "#d9480f"
_STEP_MS, _PAUSE_MS = 120, 1000


class Still(NamedTuple):
    image: Image.Image
    caption: str
    place: float  # of the cursor, as a share of the chart's width


def pixels(figure: Figure) -> Image.Image:
    _SIDE.check(
        max(figure.bbox.size), "a frame of {:.0f} × {:.0f} pixels".format(*figure.bbox.size)
    )
    figure.canvas.draw()
    rgba = np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
    return Image.fromarray(rgba).convert("RGB")


def player_suffix(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".html", ".gif"):
        raise NwplotError(f"a sweep's name must end in .html or .gif, not {str(path)!r}")
    return suffix


@dataclass(frozen=True, repr=False)
class Player:
    title: str
    frames: list[Still]
    best: int  # the frame that the page opens on, and where the animation pauses
    chart: Image.Image
    cursor: tuple[float, float]  # its top and bottom, as shares of the chart's height

    def save(self, path: str | Path) -> None:
        """Write a .html or a .gif file."""
        content = self.gif() if player_suffix(path) == ".gif" else self.html().encode()
        with atomic_output(path) as file:
            file.write(content)

    def html(self) -> str:
        """One page that needs no network. Its pictures shrink if they would pass 3 MB."""
        template = Template(files(__package__).joinpath("player.html").read_text("utf-8"))
        scale = 1.0
        while True:
            sources = [_data_url(frame.image, scale) for frame in self.frames]
            chart = _data_url(self.chart, scale)
            if (excess := sum(map(len, [chart, *sources])) / _MOST_PAGE_BYTES) <= 1:
                break
            scale *= 0.95 / excess**0.5
        images = (
            f'<img src="{source}" alt="{html.escape(frame.caption)}" data-place="{frame.place:.4f}"'
            f"{'' if number == self.best else ' hidden'}>"
            for number, (frame, source) in enumerate(zip(self.frames, sources, strict=True))
        )
        return template.substitute(
            title=html.escape(self.title),
            images="\n".join(images),
            chart=chart,
            best=self.best,
            last=len(self.frames) - 1,
            left=f"{self.frames[0].place:.2%}",
            right=f"{1 - self.frames[-1].place:.2%}",
            top=f"{self.cursor[0]:.2%}",
            bottom=f"{1 - self.cursor[1]:.2%}",
            colour=_CURSOR,
        )

    def gif(self) -> bytes:
        """An endless animation, with one palette so that nothing flickers."""
        images = [self._with_chart(frame) for frame in self.frames]
        sampled = Image.fromarray(
            np.vstack([np.asarray(i) for i in images[:: len(images) // 3]])[::2, ::2]
        )
        palette = sampled.quantize(255, Image.Quantize.MEDIANCUT)
        first, *rest = (i.quantize(palette=palette, dither=Image.Dither.NONE) for i in images)
        # Pillow matches colours to six bits, which would leave the paper grey.
        colours = np.reshape(first.getpalette() or [], (-1, 3)).astype(np.uint8)
        colours[np.asarray(first)[0, 0]] = 255
        for image in (first, *rest):
            image.putpalette(colours.tobytes())
        stops = (0, self.best, len(images) - 1)
        waits = [_PAUSE_MS if number in stops else _STEP_MS for number in range(len(images))]
        file = BytesIO()
        first.save(
            file, "gif", save_all=True, append_images=rest, duration=waits, loop=0, optimize=False
        )
        return file.getvalue()

    def _repr_html_(self) -> str:
        page = html.escape(self.html())
        return f'<iframe srcdoc="{page}" style="width:100%;aspect-ratio:5/4;border:0"></iframe>'

    def _with_chart(self, frame: Still) -> Image.Image:
        (width, height), chart = frame.image.size, self.chart
        whole = Image.new("RGB", (width, height + chart.height), "white")
        whole.paste(frame.image)
        whole.paste(chart, (0, height))
        ends = [(frame.place * chart.width, height + end * chart.height) for end in self.cursor]
        ImageDraw.Draw(whole).line(ends, _CURSOR, max(1, width // 500))
        return whole


def _data_url(image: Image.Image, scale: float) -> str:
    file = BytesIO()
    size = max(1, round(scale * image.width)), max(1, round(scale * image.height))
    image.resize(size).save(file, "webp", quality=88, method=2)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
