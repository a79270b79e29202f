"""Numbers, models and fits in the words that titles and legends use."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from nwplot.draw.figure_options import Layers, Look
from nwplot.draw.style import DASHES, Pen, distinct_pens
from nwplot.sample import Sample
from nwplot.scales import Scale
from nwplot.scales.plain import down_to, scientific, signed
from nwplot.stats.fit import Fit

MEAN = "E[t|x]"
DENSITY = "p(t|x)"
_SHORT_LIST = 3
_DEGREES = {1: ", local linear", 2: ", local quadratic"}


def short_number(value: float) -> str:
    """A short number as it was typed; a computed one to three digits."""
    typed = float(f"{value:.5g}") == value
    rounded = value if typed else float(f"{value:.3g}")
    plain = rounded == 0 or 1e-4 <= abs(rounded) < 1e9
    return signed(f"{rounded:.12g}" if plain else scientific(rounded))


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_interval(value: float, low: float, high: float) -> list[str]:
    """A value and its interval, down to the second digit of the interval's width."""
    if not 0 < high - low < math.inf:
        return [short_number(each) for each in (value, low, high)]
    return [down_to(each, math.floor(math.log10(high - low)) - 1) for each in (value, low, high)]


def value(coordinate: float, scale: Scale) -> str:
    return scale.format(float(scale.inverse(np.array([coordinate]))[0]))


def of_axes(sample: Sample, look: Look) -> tuple[str, str]:
    """The x and t labels: the user's, even if empty, or else from the columns' names."""
    x, t = sample.x_scales[0].label(sample.x_names[0]), sample.t_name
    if sample.outcomes:
        t = f"probability that {t} = {sample.outcomes[1]}"
    return x if look.xlabel is None else look.xlabel, t if look.tlabel is None else look.tlabel


def of_mean(sample: Sample, textbook: bool = False) -> str:
    if sample.t_scale.logarithmic:
        return "geometric mean"
    if textbook:
        return f"mean, {MEAN}"
    return "probability" if sample.outcomes else "mean"


def of_band(layers: Layers) -> str:
    assert layers.kind is not None
    label = layers.kind.textbook_label if layers.textbook else layers.kind.plain_label
    return label.format(level=percent(layers.coverage))


def group_title(sample: Sample) -> str:
    if sample.group is None:
        return ""
    return f"{sample.group_name} = {sample.group}" if sample.group_name else sample.group


def operand(sample: Sample) -> str:
    """A group's label beside a minus sign, where a bare number would read as arithmetic."""
    label = str(sample.group)
    return label if any(map(str.isalpha, label)) else f"{sample.group_name or 'group'} {label}"


def of_width(value: float, scale: Scale) -> str:
    """With its unit, if the scale has one."""
    if scale.logarithmic:
        return f"{short_number(value)} decades"
    with_unit = scale.format_width(value)
    return short_number(value) if with_unit == Scale().format_width(value) else with_unit


def sigma(fit: Fit, predictor: int = 0) -> str:
    return of_width(float(fit.sigmas[predictor]), fit.sample.x_scales[predictor])


def of_bandwidth(fit: Fit, with_sigma_t: bool = False) -> str:
    """Such as "σ = 0.06 (auto), σₜ = 0.1, local linear"."""
    if fit.is_adaptive:
        return "adaptive"
    words = "σ = " + ", ".join(sigma(fit, i) for i in range(fit.sample.predictors))
    remarks = [fit.method] * (fit.method != "fixed") + ["full matrix"] * (np.ndim(fit.sigma) == 2)
    if remarks:
        words += f" ({', '.join(remarks)})"
    if with_sigma_t:
        sigma_t = of_width(fit.sigma_t, fit.sample.t_scale)
        same = sigma_t == sigma(fit)
        words = f"σₜ = {words}" if same else f"{words}, σₜ = {sigma_t}"
        if not same and _isotropic_on_page(fit):
            words += " (σ scaled to t)"
    return words + _DEGREES.get(fit.degree or 0, "")


def _isotropic_on_page(fit: Fit) -> bool:
    x_span, t_span = np.ptp(fit.sample.x_limits[0]), np.ptp(fit.sample.t_limits)
    return bool(x_span) and math.isclose(fit.sigma_t * x_span, fit.sigmas[0] * t_span)


def pens_for(
    fits: Sequence[Fit], alone: Pen, colours: Sequence[str] | None, across_panels: bool
) -> dict[Fit, Pen]:
    """A colour for each sample and a dash for each of its σ; for one sample, both follow σ.

    A name that serves `across_panels` gives the rule, not the σ that it chose for this group.
    """
    if len(fits) == 1:
        return {fits[0]: alone}
    samples = list(dict.fromkeys(fit.sample for fit in fits))
    if len(samples) in (1, len(fits)):
        pens = distinct_pens(len(fits), colours)
    else:
        own = dict(zip(samples, distinct_pens(len(samples), colours), strict=True))
        ranks = [sum(f.sample is fit.sample for f in fits[:i]) for i, fit in enumerate(fits)]
        pens = [
            replace(own[fit.sample], dash=DASHES[rank % len(DASHES)])
            for fit, rank in zip(fits, ranks, strict=True)
        ]
    names = _names(fits, across_panels)
    if len(set(names)) < len(names) or not all(names):
        names = [f"fit {i}: {name}" if name else f"fit {i}" for i, name in enumerate(names, 1)]
    return {f: replace(pen, name=name) for f, pen, name in zip(fits, pens, names, strict=True)}


def caption(fits: Sequence[Fit], with_sigma_t: bool) -> str:
    """What the panel's title says about the model: whatever the legend's names leave out."""
    if len(fits) == 1:
        return of_bandwidth(fits[0], with_sigma_t) if _has_one_sigma(fits[0]) else ""
    words = of_mean(fits[0].sample).capitalize()
    if _grouped(fits):
        words += f" by {fits[0].sample.group_name or 'group'}"
    if _names_give_sigma(fits) or not (fits := list(filter(_has_one_sigma, fits))):
        return words
    narrowest, widest = (pick(fits, key=lambda fit: fit.sigmas[0]) for pick in (min, max))
    if sigma(narrowest) == sigma(widest):
        return f"{words}, {of_bandwidth(widest)}"
    upto = of_bandwidth(widest).removeprefix("σ = ")
    return f"{words}, σ from {sigma(narrowest)} to {upto}"


def _has_one_sigma(fit: Fit) -> bool:
    return fit.is_fitted and not fit.is_adaptive


def _grouped(fits: Sequence[Fit]) -> bool:
    return len({fit.sample.group for fit in fits}) > 1


def _names_give_sigma(fits: Sequence[Fit]) -> bool:
    """Not if all share it, nor if a long list of groups has one each."""
    long_list = len({fit.sample.group for fit in fits}) == len(fits) > _SHORT_LIST
    return len({of_bandwidth(fit) for fit in fits if fit.is_fitted}) > 1 and not long_list


def _names(fits: Sequence[Fit], across_panels: bool) -> list[str]:
    if across_panels:
        rules = {fit: f"σ by {fit.method}" for fit in fits if fit.method != "fixed"}
        return [
            rules[fit] if fit in rules and not fit.is_adaptive else of_bandwidth(fit)
            for fit in fits
        ]
    groups, sigmas = _grouped(fits), _names_give_sigma(fits)
    parts = [
        [fit.sample.group if groups else "", of_bandwidth(fit) if sigmas and fit.is_fitted else ""]
        for fit in fits
    ]
    return [": ".join(filter(None, pair)) for pair in parts]
