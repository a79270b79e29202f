"""Numbers, models and fits in the words that titles and legends use."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from nwplot.draw.style import DASHES, Pen, distinct_pens
from nwplot.scales import Scale
from nwplot.stats.fit import Fit

MEAN = "E[t|x]"
DENSITY = "p(t|x)"
_DEGREES = {1: ", local linear", 2: ", local quadratic"}


def number(value: float) -> str:
    """A short number as it was typed; a computed one to three digits."""
    typed = float(f"{value:.5g}") == value
    rounded = value if typed else float(f"{value:.3g}")
    plain = rounded == 0 or 1e-4 <= abs(rounded) < 1e9
    return signed(f"{rounded:.12g}" if plain else scientific(rounded))


def scientific(value: float, decimals: int | None = None) -> str:
    text = np.format_float_scientific(value, decimals, trim="-", exp_digits=1)
    return text.replace("+", "").replace(".e", "e")


def signed(text: str) -> str:
    return text.replace("-", "\N{MINUS SIGN}")


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def width(value: float, scale: Scale) -> str:
    """With its unit, if the scale has one."""
    with_unit = scale.format_width(value)
    return number(value) if with_unit == Scale().format_width(value) else with_unit


def sigma(fit: Fit, predictor: int = 0) -> str:
    return width(float(fit.sigmas[predictor]), fit.sample.x_scales[predictor])


def bandwidth(fit: Fit, with_sigma_t: bool = False) -> str:
    """Such as "σ = 0.06 (auto), σₜ = 0.1, local linear"."""
    words = "σ = " + ", ".join(sigma(fit, i) for i in range(fit.sample.predictors))
    remarks = [fit.method] * (fit.method != "fixed") + ["full matrix"] * (np.ndim(fit.sigma) == 2)
    if remarks:
        words += f" ({', '.join(remarks)})"
    if with_sigma_t:
        sigma_t = width(fit.sigma_t, fit.sample.t_scale)
        same = sigma_t == sigma(fit)
        words = f"σₜ = {words}" if same else f"{words}, σₜ = {sigma_t}"
        if not same and _isotropic_on_page(fit):
            words += " (σ scaled to t)"
    return words + _DEGREES.get(fit.degree, "")


def _isotropic_on_page(fit: Fit) -> bool:
    x_span, t_span = np.ptp(fit.sample.x_limits[0]), np.ptp(fit.sample.t_limits)
    return bool(x_span) and math.isclose(fit.sigma_t * x_span, fit.sigmas[0] * t_span)


_SHORT_LIST = 6


def pens_for(fits: Sequence[Fit], alone: Pen, across_panels: bool = False) -> dict[Fit, Pen]:
    """A colour for each sample and a dash for each of its σ; for one sample, both follow σ.

    A name that serves `across_panels` gives the rule, not the σ that it chose for this group.
    """
    if len(fits) == 1:
        return {fits[0]: alone}
    samples = list(dict.fromkeys(fit.sample for fit in fits))
    if len(samples) in (1, len(fits)):
        pens = distinct_pens(len(fits))
    else:
        colours = dict(zip(samples, distinct_pens(len(samples)), strict=True))
        ranks = [sum(f.sample is fit.sample for f in fits[:i]) for i, fit in enumerate(fits)]
        pens = [
            replace(colours[fit.sample], dash=DASHES[rank % len(DASHES)])
            for fit, rank in zip(fits, ranks, strict=True)
        ]
    names = _names(fits, across_panels)
    if len(set(names)) < len(names) or not all(names):
        names = [f"fit {i}: {name}" if name else f"fit {i}" for i, name in enumerate(names, 1)]
    return {f: replace(pen, name=name) for f, pen, name in zip(fits, pens, names, strict=True)}


def caption(fits: Sequence[Fit], with_sigma_t: bool) -> str:
    """What the panel's title says about the model: whatever the legend's names leave out."""
    if len(fits) == 1:
        return bandwidth(fits[0], with_sigma_t)
    words = f"Mean {MEAN}"
    if _grouped(fits):
        words += f" by {fits[0].sample.group_name or 'group'}"
    if _names_give_sigma(fits):
        return words
    narrowest, *_, widest = sorted(fits, key=lambda fit: fit.sigmas[0])
    if sigma(narrowest) == sigma(widest):
        return f"{words}, {bandwidth(widest)}"
    upto = bandwidth(widest).removeprefix("σ = ")
    return f"{words}, σ from {sigma(narrowest)} to {upto}"


def _grouped(fits: Sequence[Fit]) -> bool:
    return len({fit.sample.group for fit in fits}) > 1


def _names_give_sigma(fits: Sequence[Fit]) -> bool:
    """Not if all share it, nor if a long list of groups has one each."""
    long_list = len({fit.sample.group for fit in fits}) == len(fits) > _SHORT_LIST
    return len({bandwidth(fit) for fit in fits}) > 1 and not long_list


def _names(fits: Sequence[Fit], across_panels: bool) -> list[str]:
    if across_panels:
        return [bandwidth(f) if f.method == "fixed" else f"σ by {f.method}" for f in fits]
    groups, sigmas = _grouped(fits), _names_give_sigma(fits)
    parts = [[fit.sample.group if groups else "", bandwidth(fit) * sigmas] for fit in fits]
    return [": ".join(filter(None, pair)) for pair in parts]
