"""Tells the fits in one panel apart, by pen and by name."""

from collections.abc import Sequence
from dataclasses import replace

from nwplot.draw import wording
from nwplot.draw.styles import DASHES, Pen, distinct_pens
from nwplot.stats.fit import Fit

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
        return wording.bandwidth(fits[0], with_sigma_t)
    words = f"Mean {wording.MEAN}"
    if _grouped(fits):
        words += f" by {fits[0].sample.group_name or 'group'}"
    if _names_give_sigma(fits):
        return words
    narrowest, *_, widest = sorted(fits, key=lambda fit: fit.sigmas[0])
    if wording.sigma(narrowest) == wording.sigma(widest):
        return f"{words}, {wording.bandwidth(widest)}"
    upto = wording.bandwidth(widest).removeprefix("σ = ")
    return f"{words}, σ from {wording.sigma(narrowest)} to {upto}"


def _grouped(fits: Sequence[Fit]) -> bool:
    return len({fit.sample.group for fit in fits}) > 1


def _names_give_sigma(fits: Sequence[Fit]) -> bool:
    """Not if all share it, nor if a long list of groups has one each."""
    long_list = len({fit.sample.group for fit in fits}) == len(fits) > _SHORT_LIST
    return len({wording.bandwidth(fit) for fit in fits}) > 1 and not long_list


def _names(fits: Sequence[Fit], across_panels: bool) -> list[str]:
    if across_panels:
        return [wording.bandwidth(f) if f.method == "fixed" else f"σ by {f.method}" for f in fits]
    groups, sigmas = _grouped(fits), _names_give_sigma(fits)
    parts = [[fit.sample.group if groups else "", wording.bandwidth(fit) * sigmas] for fit in fits]
    return [": ".join(filter(None, pair)) for pair in parts]
