"""How each artist looks now, read back from matplotlib: coarser than its series, but all of it.

Numbers are whole, in units so small that `SLACK` of them cannot be seen.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, EllipseCollection, PathCollection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from nwplot.arrays import Floats, Indices
from nwplot.draw.page import ticks

Appearance = dict[str, str | Indices]

SLACK = 4
AXIS = 4000  # units along an axis; a colour's channel has 255, and a point 100
_PICTURE = (96, 60)
_SHARES = np.linspace(0, 1, 9)


def appearances(ax: Axes, names: dict[Artist, str]) -> Iterator[tuple[str, Appearance]]:
    """The panel itself, and every artist in it; one that is not in `names` gets a number."""
    view = [getattr(ax, angle) for angle in ("elev", "azim", "roll") if ax.name == "3d"]
    yield "panel", {"colour": _colours(ax.get_facecolor()), "view": f"{ax.axison} {view}"}
    for name, artist in _artists(ax, names):
        found = _paint(artist)
        if ax.name != "3d":  # there, drawing rewrites the order and the paths
            found["layer"] = f"{artist.get_zorder():g}"
            if not isinstance(artist, Text | ContourSet):
                found["outline"] = _outline(artist, ax)
        yield name, found


def details(ax: Any, names: dict[Artist, str]) -> Iterator[tuple[str, Appearance]]:
    """The rest of what shows: the axes, the lettering, regions' edges and places in 3-D."""
    is_flat = ax.name != "3d"
    yield "title", lettering_of(ax.title)
    if is_flat and (shape := (ax.get_aspect(), ax.get_box_aspect())) != ("auto", None):
        yield "fixed aspect", {"ratio": str(shape)}
    for number, table in enumerate(ax.tables, 1):
        cells = {place: cell.get_text().get_text() for place, cell in table.get_celld().items()}
        yield f"table {number}", {"text": str(cells) * table.get_visible()}
    for name, spine in ax.spines.items() if is_flat else ():
        yield f"{name} edge", _paint(spine) if spine.get_visible() else {}
    for name in "xy" if is_flat else "xyz":
        axis = getattr(ax, f"{name}axis")
        yield f"{name} label", lettering_of(axis.label)
        yield f"{name} axis", _ticks(axis, is_flat) if axis.get_visible() else {}
    for name, artist in _artists(ax, names):
        if effects := artist.get_path_effects():
            yield f"{name}'s rim or shadow", _effects(effects)
        if isinstance(artist, Text):
            yield name, lettering_of(artist) | _text_place(artist, ax)
        elif not is_flat:
            yield name, {"outline": _shadows(artist, ax)}
        elif isinstance(artist, ContourSet) and artist.filled:  # labels cut gaps in the others
            yield name, {"outline": _outline(artist, ax)}


def lettering_of(text: Text) -> Appearance:
    if not text.get_visible():
        return {}
    return {
        "colour": _colours(text.get_color(), text.get_alpha()),
        "size": _lengths(text.get_fontsize()),
        "style": f"{text.get_fontweight()} {text.get_fontstyle()}",
    }


def _artists(ax: Axes, names: dict[Artist, str]) -> Iterator[tuple[str, Any]]:
    # Which contours have room for a label depends on the font.
    labels = [t for each in ax.collections if isinstance(each, ContourSet) for t in each.labelTexts]
    unnamed = 0
    for artist in [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts]:
        if artist.get_visible() and artist not in labels:
            unnamed += artist not in names
            yield names.get(artist, f"further artist {unnamed}"), artist


def _effects(effects: list[Any]) -> Appearance:
    settings = [getattr(effect, "_gc", {}) for effect in effects]
    return {
        "kind": " ".join(type(effect).__name__ for effect in effects),
        "colour": _colours([each.get("foreground", "none") for each in settings]),
        "line width": _lengths([each.get("linewidth", 0) for each in settings]),
    }


def _ticks(axis: Any, is_flat: bool) -> Appearance:
    """How many of our own ticks fit is a matter of rendering."""
    places = [] if ticks.are_ours(axis) else list(axis.get_majorticklocs())
    labels = axis.get_major_formatter().format_ticks(places) if places else []
    tick = axis.majorTicks[0]
    parts = (tick.tick1line, tick.tick2line, tick.label1, tick.label2, tick.gridline)
    found = lettering_of(tick.label1) | {
        "ticks": "ours" if ticks.are_ours(axis) else f"{[f'{p:.9g}' for p in places]} {labels}",
        "minor ticks": type(axis.get_minor_locator()).__name__,
    }
    if is_flat:
        found["marks or grid"] = f"{[part.get_visible() for part in parts]}"
        found["angle"] = f"{tick.label1.get_rotation():g}"
    return found


def _text_place(text: Any, ax: Any) -> Appearance:
    """Its anchor, and for an annotation also its words, in the coordinates that it was given."""
    places = [(text.get_unitless_position(), getattr(text, "anncoords", text.get_transform()))]
    if isinstance(text, Annotation):
        places.append(
            ((ax.convert_xunits(text.xy[0]), ax.convert_yunits(text.xy[1])), text.xycoords)
        )
    found = []
    for place, system in places:
        system = ax.transData if system == "data" else system
        if isinstance(system, Transform):
            place = ax.transAxes.inverted().transform(system.transform(place))
        # Our labels make way for one another by a point or two.
        found.append(np.multiply(place, 1 if str(system).endswith(("points", "pixels")) else AXIS))
    return {"place": _whole(np.array(found)), "angle": f"{text.get_rotation():g}"}


def _shadows(artist: Any, ax: Any) -> Indices:
    """The vertices of a 3-D artist, as markers seen from the front and from the side."""
    if isinstance(artist, Line2D):
        vertices = np.transpose(artist.get_data_3d())  # type: ignore[attr-defined]
    else:
        vertices = getattr(artist, "vertices", np.transpose(getattr(artist, "_offsets3d", ())))
    box = np.transpose([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()])
    units = np.rint(AXIS * (np.reshape(vertices, (-1, 3)) - box[0]) / (box[1] - box[0]))
    units = units[np.isfinite(units).all(axis=1)]
    return _whole(np.unique(np.r_[units[:, [0, 2, 0, 2]], units[:, [1, 2, 1, 2]]], axis=0))


def _paint(artist: Any) -> Appearance:
    alpha = artist.get_alpha()
    if isinstance(artist, AxesImage | QuadMesh):
        return {"picture": _picture(artist)}
    if isinstance(artist, Text):
        return {"text": artist.get_text(), "colour": _colours(artist.get_color(), alpha)}
    if isinstance(artist, Line2D):
        return {
            "colour": _colours(artist.get_color(), alpha),
            "fill": _colours(artist.get_markerfacecolor(), alpha),
            "edge": _colours(artist.get_markeredgecolor(), alpha),
            "line width": _lengths(artist.get_linewidth()),
            "edge width": _lengths(artist.get_markeredgewidth()),
            "marker size": _lengths(artist.get_markersize()),
            "style": f"{artist.get_linestyle()} {artist.get_marker()}",
        }
    is_collection = isinstance(artist, Collection)
    if is_collection:
        artist.update_scalarmappable()
    styles = artist.get_linestyle()
    dashes = sorted({bool(dash) for _, dash in styles}) if is_collection else styles
    return {
        "fill": _colours(artist.get_facecolor()),
        "edge": _colours(artist.get_edgecolor()),
        "line width": _lengths(artist.get_linewidth()),
        "marker size": _lengths(np.sqrt(getattr(artist, "get_sizes", list)())),
        "style": f"{dashes} {artist.get_hatch()}",
    }


def _spread(values: Floats) -> Indices:
    """Quantiles, in which the order of the marks plays no part."""
    spread = np.quantile(values, _SHARES, axis=0) if len(values) else values
    return _whole(spread)


def _whole(values: Floats) -> Indices:
    return np.rint(values).astype(np.intp).ravel()


def _colours(colours: Any, alpha: float | None = None) -> Indices:
    return _spread(255 * to_rgba_array(colours, alpha))


def _lengths(points: Any) -> Indices:
    return _spread(100 * np.atleast_1d(points))


def _picture(image: AxesImage | QuadMesh) -> Indices:
    """Block means of its colours over white."""
    rgba = np.array(image.to_rgba(np.ma.asarray(image.get_array())), dtype=np.float32)
    alpha = image.get_alpha()
    opacity = rgba[..., 3] * (1 if alpha is None else alpha)
    channels = (255 * (1 - opacity * (1 - rgba[..., i])) for i in range(3))
    pictures = (Image.fromarray(channel.astype(np.float32)) for channel in channels)
    blocks = np.array([picture.resize(_PICTURE, Image.Resampling.BOX) for picture in pictures])
    return _whole(blocks)


def _outline(artist: Any, ax: Axes) -> Indices:
    """The straight segments in view, flattened from rows of x₀ y₀ x₁ y₁; a marker has no length."""
    to_units = ax.transAxes.inverted() + Affine2D().scale(AXIS)
    places, paths, transform = np.empty((0, 2)), [], artist.get_transform()
    if isinstance(artist, AxesImage):
        paths = [Path(np.reshape(artist.get_extent(), (2, 2)).T)]
    elif isinstance(artist, QuadMesh):
        paths = [Path(np.asarray(artist.get_coordinates())[[0, -1], [0, -1]])]
    elif isinstance(artist, Line2D):
        paths = [artist.get_path()] if artist.get_linestyle() != "None" else []
        if artist.get_marker() not in ("None", "none", ""):
            places = transform.transform(artist.get_xydata())
    elif isinstance(artist, Patch):
        paths = [artist.get_path()]
    elif isinstance(artist, PathCollection | EllipseCollection):
        places = artist.get_offset_transform().transform(np.ma.filled(artist.get_offsets(), np.nan))
    else:
        paths = artist.get_paths()
    places = np.rint(to_units.transform(places))
    segments = [np.tile(places[((places >= -SLACK) & (places <= AXIS + SLACK)).all(axis=1)], 2)]
    if paths := [path for path in paths if len(path)]:
        segments.append(_segments(Path.make_compound_path(*paths), transform + to_units))
    return _whole(np.unique(np.rint(np.concatenate(segments)), axis=0))


def _segments(path: Path, transform: Any) -> Floats:
    clipped = path.cleaned(transform, remove_nans=True, clip=(0, 0, AXIS, AXIS))
    vertices, codes = np.asarray(clipped.vertices), np.asarray(clipped.codes)
    return np.hstack([vertices[:-1], vertices[1:]]).compress(codes[1:] == Path.LINETO, axis=0)
