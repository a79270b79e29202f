"""t over two predictors: as height in 3-D, or as colour from above."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.contour import ContourSet
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from nwplot.arrays import Floats
from nwplot.draw import record
from nwplot.draw.grids import Box, Grid
from nwplot.draw.marks.heatmap import cover
from nwplot.draw.page import lettering, ticks
from nwplot.draw.page.figure import Panel, set_axes
from nwplot.draw.page.ticks import Ruler
from nwplot.draw.style import INK, MUTED, points, small_type
from nwplot.draw.windows import Frame

_MOST_STEMS = 200
_RECORDED_SIDE = 31
_AXES = ("x", "second x", "t")
_LIGHT = np.array([-0.6, 0.0, 0.8])


class View:
    """The view from above. `ax` is untyped because mplot3d is."""

    projection: str | None = None
    tight_size = (4.5, 2.0)  # the inches that two panels need for legible lettering
    side = 91  # of the grid that the estimate is drawn on
    margin = 1 / 60  # around the data, which keeps the outermost markers inside the panel

    def __init__(self, panel: Panel, box: Box, colours: ScalarMappable, equal: bool) -> None:
        self.ax: Any = panel.ax
        self.box = box
        record.ledger(self.ax).axes = _AXES
        self._colouring: dict[str, Any] = {"cmap": colours.cmap, "norm": colours.norm}
        self._contours: list[tuple[ContourSet, dict[float, str]]] = []
        if equal:
            longer = max(box.x.span, box.y.span)
            panel.ground = box.x.span / longer, box.y.span / longer
        self._set_axes(panel, equal)

    def _set_axes(self, panel: Panel, equal: bool) -> None:
        across, up = map(Ruler.native, self.box.scales[:2])
        self._frame = Frame(self.box.x, self.box.y, (across, up))
        set_axes(self.ax, (self.box.x, self.box.y), self._frame.rulers)
        self._aspect = "equal" if equal else "auto"

    def label(self, x: str, y: str, t: str) -> None:
        self.ax.set(xlabel=x, ylabel=y, aspect=self._aspect)

    def markers(self, name: str, spots: Floats, marker: str = "o") -> None:
        """`spots` is (N, 3); those outside the box are drawn on its faces."""
        box = self.box
        spots = np.unique(spots.clip(*np.transpose([box.x, box.y, box.t])), axis=0)
        size = points(float(np.interp(np.log10(max(len(spots), 1)), [2, 3.7], [6.0, 2.4])))
        look = {"c": spots[:, 2], "s": size**2, "marker": marker, "edgecolors": INK}
        look |= {"linewidths": size * 0.06 * (len(spots) <= 1000), "clip_on": False, "zorder": 3}
        artist = self._scatter(spots, look | self._colouring)
        for axis, values, window in zip(_AXES, spots.T, (box.x, box.y, box.t), strict=True):
            self._note(f"{axis} of {name}", artist, values, window, spots[:, 0])

    def cells(self, name: str, grid: Grid) -> None:
        mesh = self._cells(grid)
        self._note(name, mesh, grid.heights, self.box.t, grid.x)

    def estimate(self, grid: Grid) -> None:
        if np.isfinite(grid.shown).any():
            step = (self.side - 1) // (_RECORDED_SIDE - 1)
            heights = grid.shown[::step, ::step]
            self._note("mean", self._smooth(grid), heights, self.box.t, grid.x[::step])

    def _note(
        self, name: str, artist: Artist, values: Floats, window: tuple[float, float], x: Floats
    ) -> None:
        record.note(self.ax, name, artist, lambda: record.as_shown(values, window, x))

    def _scatter(self, spots: Floats, look: dict[str, Any]) -> Any:
        return self.ax.scatter(*self._frame.place(*spots.T[:2]), **look)

    def _cells(self, grid: Grid) -> Any:
        return self.ax.pcolormesh(
            *self._frame.place(grid.x, grid.y), grid.heights.T, rasterized=True, **self._colouring
        )

    def _smooth(self, grid: Grid) -> Any:
        box, at = self.box, self._frame.place(grid.x, grid.y)
        x, y = (window.padded(window.span / (self.side - 1) / 2) for window in (box.x, box.y))
        image = cover(self.ax, grid.heights, Frame(x, y, self._frame.rulers), zorder=0)
        image.set(**self._colouring)
        if grid.footing is not None and grid.footing.min() < 0:
            # Covered along a contour, the blank part has a smooth edge in place of the grid's.
            self.ax.contourf(
                *at, grid.footing.T, [-1e9, 0], colors="white", antialiased=True, zorder=2.2
            )
        heights = grid.shown.T.clip(*box.t)
        levels, names, _ = box.scales[2].ticks(*box.t, 10)
        inside = [level for level in levels if np.nanmin(heights) < level < np.nanmax(heights)]
        if inside:
            inks = [self._ink_on(level) for level in inside]
            lines = self.ax.contour(*at, heights, inside, colors=inks, linestyles="solid")
            lines.set_linewidth(points(0.6))
            self._contours.append((lines, dict(zip(levels, names, strict=True))))
        return image

    def finish(self) -> None:
        """Label each contour where it has most room, once the panel has its final size."""
        size, to_points = small_type(7.5), 72 / self.ax.figure.dpi
        low, high = self.ax.bbox.get_points() * to_points
        for lines, names in self._contours:
            paths = [np.asarray(path.vertices) for path in lines.get_paths() if len(path)]
            spots = [self.ax.transData.transform(path) * to_points for path in paths]
            taken, chosen = np.full((1, 2), np.inf), []
            needed = lettering.width("\n".join(names.values()), size) + size
            for path, along in zip(paths, spots, strict=True):
                inside = 2 * np.minimum(along - low, high - along).min(axis=1)
                apart = np.linalg.norm(along[:, None] - taken, axis=2).min(axis=1)
                room = np.minimum(inside, apart)
                # Among the roomy places, the middle of the line is the least likely to be cut off.
                best = np.flatnonzero(room >= min(room.max(), 2 * needed))
                best = best[len(best) // 2]
                if room[best] >= needed and np.ptp(along, axis=0).max() > needed:
                    taken = np.vstack([taken, along[best]])
                    chosen.append(path[best])
            if chosen:
                lines.clabel(fmt=names, fontsize=size, manual=chosen, inline_spacing=2)

    def _ink_on(self, level: float) -> str:
        red, green, blue, _ = self._colouring["cmap"](self._colouring["norm"](level))
        return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"


class _Mesh(Poly3DCollection):  # type: ignore[misc]
    """It keeps its vertices for the record, as matplotlib has no way to ask for them."""

    def set_verts(self, verts: Any, closed: bool = True) -> None:
        self.vertices = np.concatenate([np.empty((0, 3)), *verts])
        super().set_verts(verts, closed)


class Relief(View):
    projection = "3d"
    tight_size = (6.0, 2.4)
    side = 61
    margin = 0.0

    def _set_axes(self, panel: Panel, equal: bool) -> None:
        ax, box = self.ax, self.box
        # The margin keeps apart the two tick labels that meet at the front corner.
        ground = [window.padded(0.05 * window.span) for window in (box.x, box.y)]
        ax.set(xlim=ground[0], ylim=ground[1], zlim=box.t, facecolor="none")
        ax.view_init(elev=24, azim=-128)
        ax.set_box_aspect((*panel.ground, 0.8), zoom=0.97)
        ax.zaxis.set_rotate_label(False)
        ax.zaxis.label.set_rotation(90)
        for axis, scale in zip((ax.xaxis, ax.yaxis, ax.zaxis), box.scales, strict=True):
            ticks.set_ticks(axis, Ruler(scale))
            axis.set_pane_color((0.96, 0.965, 0.975, 1))
            axis.line.set(color=MUTED, linewidth=points(0.7))

    def label(self, x: str, y: str, t: str) -> None:
        self.ax.set(xlabel=x, ylabel=y, zlabel=t)

    def cells(self, name: str, grid: Grid) -> None:
        """A mesh with holes would be shreds, so its cells are marked one by one."""
        filled = np.isfinite(grid.heights)
        if filled.all():
            super().cells(name, grid)
        else:
            i, j = np.nonzero(filled)
            self.markers(name, np.column_stack([grid.x[i], grid.y[j], grid.heights[filled]]))

    def finish(self) -> None:
        """Stand the labels off from the box, now that they are folded and the ticks are chosen."""
        # How much of a tick label's width points away from each edge, and by how much the
        # perspective stretches a distance from it.
        edges = {self.ax.xaxis: (0.7, 1.1), self.ax.yaxis: (0.8, 1.1), self.ax.zaxis: (1.0, 1.4)}
        for axis, (share, stretch) in edges.items():
            depth = share * ticks.widest_label(axis)
            # mplot3d centres each text on its anchor, and adds 8 and 21 points of its own.
            axis.set_tick_params(pad=(points(7) + depth / 2) / stretch - 8)
            axis.labelpad = (points(14) + depth + lettering.height(axis.label) / 2) / stretch - 21

    def _scatter(self, spots: Floats, look: dict[str, Any]) -> Any:
        if 0 < len(spots) <= _MOST_STEMS and look["marker"] == "o":
            # A stem to the floor is what tells a near, low point from a far, high one.
            stems = np.repeat(spots, 3, axis=0)
            stems[1::3, 2], stems[2::3] = self.box.t.low, np.nan
            self.ax.plot(*stems.T, color=MUTED, linewidth=points(0.4), alpha=0.5, zorder=1)
        return self.ax.scatter(*spots.T, depthshade=False, **look)

    def _cells(self, grid: Grid) -> Any:
        """Whole cells, lit from the upper left so that slopes of one colour still show."""
        nodes = grid.nodes
        nodes[..., 2] = nodes[..., 2].clip(*self.box.t)
        corners = [nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]]
        quads = np.stack(corners, axis=2).reshape(-1, 4, 3)
        quads = quads[np.isfinite(quads).all(axis=(1, 2))]
        colours = self._colouring["cmap"](self._colouring["norm"](quads[..., 2].mean(axis=1)))
        sides = quads / (self.box.x.span, self.box.y.span, self.box.t.span)
        normals = np.cross(sides[:, 2] - sides[:, 0], sides[:, 3] - sides[:, 1])
        areas = np.linalg.norm(normals, axis=1) + 1e-300  # a cell on the rim may have none
        colours[:, :3] *= 0.86 + 0.14 * (normals @ _LIGHT / areas)[:, None]
        edges = colours * (0.8, 0.8, 0.8, 1)
        mesh = _Mesh(quads, facecolors=colours, edgecolors=edges, linewidths=points(0.25))
        self.ax.add_collection3d(mesh, autolim=False)
        return mesh

    def _smooth(self, grid: Grid) -> Any:
        return self._cells(grid)


VIEWS = {"3d": Relief, "contour": View}
