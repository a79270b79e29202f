"""Checks and labels that several figures take from their arguments."""

from collections.abc import Sequence

from nwplot import limits
from nwplot.draw.look import Look
from nwplot.errors import NwplotError
from nwplot.sample import Sample
from nwplot.stats.fit import Fit


def fit_list(fits: Fit | Sequence[Fit], figure: str) -> list[Fit]:
    """One or more fits, within the limits on groups and on σ values for each."""
    listed = list(fits) if isinstance(fits, Sequence) else [fits]
    if not listed or not all(isinstance(fit, Fit) for fit in listed):
        raise NwplotError(f"{figure} takes a fit, or a list of fits, made by nwplot.fit(x, t)")
    groups = [fit.sample.group for fit in listed]
    limits.GROUPS.check(len(set(groups)), f"a figure of {len(set(groups))} groups")
    most = max(map(groups.count, groups))
    limits.SIGMAS.check(most, f"a figure of {most} fits")
    return list(dict.fromkeys(listed))


def curve_fits(fits: Fit | Sequence[Fit], figure: str) -> list[Fit]:
    """Fits that can share an x axis."""
    listed = fit_list(fits, figure)
    for sample in (fit.sample for fit in listed):
        if sample.predictors > 1:
            raise NwplotError(
                f"{figure} draws one predictor, not {sample.predictors} "
                f"({', '.join(sample.x_names)}); choose one, or use surface"
            )
    if len({fit.sample.x_is_time for fit in listed}) > 1:
        raise NwplotError("dates and plain numbers cannot share an x axis; draw them apart")
    return listed


def axis_labels(sample: Sample, look: Look) -> tuple[str, str]:
    """The x and t labels: the user's, even if empty, or else the columns' names."""
    return (
        sample.x_names[0] if look.xlabel is None else look.xlabel,
        sample.t_name if look.tlabel is None else look.tlabel,
    )


def group_title(sample: Sample) -> str:
    if sample.group is None:
        return ""
    return f"{sample.group_name} = {sample.group}" if sample.group_name else sample.group
