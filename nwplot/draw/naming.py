"""Tells the fits in one panel apart, by pen and by name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nwplot.draw import wording
from nwplot.draw.arguments import group_title
from nwplot.draw.styles import DASHES, Pen, distinct_pens
from nwplot.stats.model import Fit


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
    names = [_name(fit, fits, across_panels) for fit in fits]
    if max(Counter(names).values()) > 1:
        names = [f"fit {i}: {name}" if name else f"fit {i}" for i, name in enumerate(names, 1)]
    return {f: replace(pen, name=name) for f, pen, name in zip(fits, pens, names, strict=True)}


def caption(fits: Sequence[Fit], with_sigma_t: bool) -> str:
    """What the panel's title says about the model."""
    if len(fits) == 1:
        return wording.bandwidth(fits[0], with_sigma_t)
    if _share_bandwidth(fits):
        return f"Means {wording.MEAN}, {wording.bandwidth(fits[0])}"
    return f"Means {wording.MEAN}"


def _share_bandwidth(fits: Sequence[Fit]) -> bool:
    return len({wording.bandwidth(fit) for fit in fits}) == 1


def _name(fit: Fit, fits: Sequence[Fit], across_panels: bool) -> str:
    if across_panels:
        return wording.bandwidth(fit) if fit.method == "fixed" else f"σ by {fit.method}"
    parts = [group_title(fit.sample), "" if _share_bandwidth(fits) else wording.bandwidth(fit)]
    return ", ".join(filter(None, parts))
