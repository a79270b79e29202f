"""What `bandwidth` reports about each fit."""

import json
import math
from collections.abc import Sequence

import numpy as np

from nwplot.stats.fit import Fit


def as_json(fits: Sequence[Fit]) -> list[str]:
    return [
        json.dumps([_facts(fit) for fit in fits if fit.is_fitted], indent=2, ensure_ascii=False)
    ]


def as_text(fits: Sequence[Fit]) -> list[str]:
    lines = []
    for fit in (fit for fit in fits if fit.is_fitted):
        rows = _rows(fit)
        width = max(len(label) for label, _ in rows)
        lines += ["", *(f"{label:{width}}  {value}" for label, value in rows)]
    return lines[1:]


def _scores(fit: Fit) -> dict[str, float | None]:
    names = ("loo_mse", "loo_r2", "degrees_of_freedom")
    scores = {name: float(getattr(fit.diagnostics, name)) for name in names}
    return {name: score if math.isfinite(score) else None for name, score in scores.items()}


def _facts(fit: Fit) -> dict[str, object]:
    sample = fit.sample
    return {
        **({} if sample.group is None else {"group": sample.group}),
        "method": fit.method,
        "degree": fit.degree,
        "rows": sample.size,
        "predictors": sample.x_names,
        "sigma": fit.sigmas.tolist(),
        **({"sigma_matrix": np.asarray(fit.sigma).tolist()} if np.ndim(fit.sigma) == 2 else {}),
        "sigma_t": fit.sigma_t,
        **_scores(fit),
    }


def _rows(fit: Fit) -> list[tuple[str, str]]:
    """Labels and values; each width is spelled as its option takes it."""
    sample = fit.sample
    widths = (s.format_width(w, 6) for s, w in zip(sample.x_scales, fit.sigmas, strict=True))
    rows = [] if sample.group is None else [("group", f"{sample.group_name} = {sample.group}")]
    rows += [
        ("data", f"{sample.t_name} against {', '.join(sample.x_names)}, {sample.size:,} rows"),
        ("rule", fit.method if fit.degree is None else f"{fit.method}, degree {fit.degree}"),
        ("sigma", ",".join(widths)),
    ]
    if np.ndim(fit.sigma) == 2:
        matrix = (",".join(f"{entry:g}" for entry in row) for row in np.asarray(fit.sigma))
        rows.append(("sigma matrix", " ".join(matrix)))
    rows.append(("sigma_t", f"{fit.sigma_t:g}"))
    labels = ("leave-one-out MSE", "leave-one-out R²", "degrees of freedom")
    for label, score in zip(labels, _scores(fit).values(), strict=True):
        rows.append((label, "undefined" if score is None else f"{score:g}"))
    return rows
