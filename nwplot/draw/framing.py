"""Windows that hold the data and the curves of some fits."""

from collections.abc import Sequence

import numpy as np

from nwplot import datasets
from nwplot.draw import windows
from nwplot.draw.layers import Curves, Layers, trace
from nwplot.draw.look import Look
from nwplot.draw.windows import Frame, Window
from nwplot.sample import Sample
from nwplot.stats.fit import Fit

_CLASSIC_WINDOW = (-1.5, 1.5)
_T_MARGIN = 0.05
_FEW_FITS = 6


def frame_and_trace(
    fits: Sequence[Fit], layers: Layers, look: Look, x_margin: float
) -> tuple[Frame, dict[Fit, Curves]]:
    """The curves are traced across the x window, and then set the t window."""
    samples = list(dict.fromkeys(fit.sample for fit in fits))
    x = windows.predictor_window(fits, 0, look.xlim, x_margin)
    tlim = look.tlim
    if tlim is None and look.style == "classic" and all(map(is_built_in, samples)):
        tlim = _CLASSIC_WINDOW
    columns = [s.t[x.holds(s.x[:, 0])] if look.xlim else s.t for s in samples]
    columns = [column for column in columns if column.size] or [sample.t for sample in samples]
    t = windows.given(tlim) if tlim else windows.bulk(columns)
    curves = {fit: trace(fit, layers, x, t.span or np.inf) for fit in fits}
    if not tlim:
        has_outliers = t != windows.hull(map(windows.extent, columns))
        t = _t_window(t, has_outliers, curves, layers)
    return Frame(x, t, not look.xlim, not look.tlim), curves


def is_built_in(sample: Sample) -> bool:
    built_in = datasets.ten_points()
    if sample.x.shape != built_in.x.shape:
        return False
    order = np.argsort(sample.x[:, 0])
    return np.allclose(sample.x[order], built_in.x) and np.allclose(sample.t[order], built_in.t)


def _t_window(
    data: Window, has_outliers: bool, curves: dict[Fit, Curves], layers: Layers
) -> Window:
    sigma_t = max(fit.sigma_t for fit in curves) if layers.need_sigma_t else 0.0
    heights = np.concatenate([c.heights(layers) for c in curves.values()])
    if has_outliers or (len(curves) > _FEW_FITS and layers.band != "spread"):
        # Neither curves that chase an outlier nor one wide band among many may squeeze the rest.
        sigma_t = min(sigma_t, data.span / 2 or sigma_t)
        heights = heights.clip(*data.padded(0.15 * data.span + 2 * sigma_t))
    held = [windows.extent(heights)] if heights.size else []
    if layers.points or layers.density or not held:
        held.append(data.padded(sigma_t * (1 if data.span else 3)))
    return windows.framed(windows.hull(held), _T_MARGIN)
