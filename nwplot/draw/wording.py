"""Numbers and models in the words that titles and legends use."""

import math
from collections.abc import Iterable

import numpy as np

from nwplot.stats.fit import Fit
from nwplot.times import format_duration

MEAN = "E[t|x]"
DENSITY = "p(t|x)"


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


def sigma(fit: Fit, predictor: int = 0) -> str:
    value = float(fit.sigmas[predictor])
    return format_duration(value) if fit.sample.x_is_time[predictor] else number(value)


def bandwidth(fit: Fit, with_sigma_t: bool = False) -> str:
    """Such as "σ = 0.06 (auto), σₜ = 0.1, local linear"."""
    words = "σ = " + ", ".join(sigma(fit, i) for i in range(fit.sample.predictors))
    remarks = [fit.method] * (fit.method != "fixed") + ["full matrix"] * (np.ndim(fit.sigma) == 2)
    if remarks:
        words += f" ({', '.join(remarks)})"
    if with_sigma_t:
        same = fit.sigma_t == fit.sigmas[0] and not fit.sample.x_is_time[0]
        words = f"σₜ = {words}" if same else f"{words}, σₜ = {number(fit.sigma_t)}"
        words += " (σ scaled to t)" * (not same and _isotropic_on_page(fit))
    return words + ", local linear" * fit.degree


def _isotropic_on_page(fit: Fit) -> bool:
    x_span, t_span = np.ptp(fit.sample.x_limits[0]), np.ptp(fit.sample.t_limits)
    return bool(x_span) and math.isclose(fit.sigma_t * x_span, fit.sigmas[0] * t_span)


def band(kind: str, level: float) -> str:
    return {
        "spread": f"spread band, {MEAN} ± 2√Var[t|x]",
        "prediction": f"{percent(level)} prediction band for a new observation",
        "ci": f"{percent(level)} pointwise confidence band for {MEAN}",
        "simultaneous": f"{percent(level)} simultaneous confidence band for {MEAN}",
    }[kind]
