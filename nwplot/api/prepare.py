"""From raw columns to samples: the checks, scales and groups that every source shares."""

import logging
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nwplot import limits
from nwplot.arrays import Floats, Indices, Mask
from nwplot.categories import find_label, label_order, listing
from nwplot.columns import Column, Observations
from nwplot.errors import NwplotError, OptionError, no_effect, spelled
from nwplot.progress import log
from nwplot.sample import Sample
from nwplot.scales import LogScale, Scale, TimeScale
from nwplot.scales.cyclic import cyclic_scale, read_period
from nwplot.scales.log import suits_a_logarithm

_TRUTH = {"no": 0, "false": 0, "n": 0, "0": 0, "yes": 1, "true": 1, "y": 1, "1": 1}


@dataclass(frozen=True)
class Preparation:
    """The options that say what the columns mean."""

    groups: Sequence[Hashable] | None = None
    event: Hashable | None = None
    logx: bool = False
    logt: bool = False
    period: Any = None

    def __post_init__(self) -> None:
        if self.period is not None:
            read_period(self.period)
            if self.logx:
                raise OptionError("period", f"cannot go with {spelled('logx')}; give one of them")


def prepare(raw: Observations, options: Preparation) -> dict[Hashable, Sample]:
    """A sample for each group's label, in order; without groups, one for the label None."""
    labels = {} if raw.group is None else wanted_labels(raw.group, options.groups)
    if raw.group is not None and options.groups is not None:
        raw = _only(raw, np.isin(raw.group.values, list(labels)))
    raw = _usable_rows(raw)
    whole = _on_scales(raw, options)
    if log.isEnabledFor(logging.INFO):
        _suggest_logarithms(whole)
    if raw.group is None:
        return {None: whole}
    samples = {}
    for code, label in labels.items():
        rows = np.flatnonzero(raw.group.values == code)
        if len(rows):
            samples[label] = replace(
                _take(whole, rows), group=str(label), group_name=raw.group.name
            )
        elif options.groups is not None:
            log.warning("%s %s has no complete row", raw.group.name, label)
    return samples


def _columns(raw: Observations) -> Iterator[Column]:
    return (c for c in (*raw.x, raw.t, raw.weights, raw.counts, raw.group) if c is not None)


def _refuse(raw: Observations, column: Column, wrong: Mask, cause: str) -> None:
    """`cause` may show the first wrong value as {}."""
    if wrong.any():
        row = int(wrong.argmax())
        cause = cause.format(f"{column.values[row]:g}")
        raise NwplotError(f"{raw.place(row)}, column {column.name!r}: {cause}")


def _only(raw: Observations, kept: Mask) -> Observations:
    def some(column: Any) -> Any:
        return column and replace(column, values=column.values[kept])

    return replace(
        raw,
        x=tuple(map(some, raw.x)),
        **{role: some(getattr(raw, role)) for role in ("t", "weights", "counts", "group")},
        place=lambda row: raw.place(int(np.flatnonzero(kept)[row])),
    )


def _usable_rows(raw: Observations) -> Observations:
    """Without the rows that lack a value or count for nothing."""
    rows = len(raw.t.values)
    if not rows:
        raise NwplotError(f"{raw.source} has no rows of data")
    gapped = [column for column in _columns(raw) if not np.isfinite(column.values).all()]
    for column in gapped:
        cause = "the value is infinite; correct it, or make it missing to drop its row"
        _refuse(raw, column, np.isinf(column.values), cause)
    if gapped:
        incomplete = np.logical_or.reduce([np.isnan(column.values) for column in gapped])
        names = ", ".join(dict.fromkeys(repr(column.name) for column in gapped))
        if incomplete.all():
            raise NwplotError(f"{raw.source} has no complete row: each lacks a value in {names}")
        log.warning(
            "dropped %d of %d rows with a missing value in %s", incomplete.sum(), rows, names
        )
        raw = _only(raw, ~incomplete)
    if raw.counts is not None:
        cause = f"the count {{}} is not a whole number; shares go in {spelled('weights')}"
        _refuse(raw, raw.counts, raw.counts.values != np.rint(raw.counts.values), cause)
        limits.OBSERVATIONS.check(raw.counts.values.max(), f"a count in {raw.counts.name!r}")
    raw = _positive_rows(raw, raw.weights, "weight")
    return _positive_rows(raw, raw.counts, "count")


def _positive_rows(raw: Observations, column: Column | None, noun: str) -> Observations:
    if column is None or column.values.min() > 0:
        return raw
    _refuse(raw, column, column.values < 0, f"the {noun} {{}} is negative; use 0 or more")
    kept = column.values > 0
    if not kept.any():
        raise NwplotError(f"every {noun} in {raw.source} is 0; at least one must be positive")
    log.warning("dropped %d of %d rows with %s 0", np.count_nonzero(~kept), len(kept), noun)
    return _only(raw, kept)


def _on_scales(raw: Observations, options: Preparation) -> Sample:
    t, outcomes = _response(raw, options.event)
    if outcomes and options.logt:
        raise OptionError("logt", f"does not suit {raw.t.name!r}, which has only two values")
    t_scale = _log_scale(raw, raw.t, "logt") if options.logt else raw.t.scale
    scales = [_log_scale(raw, x, "logx") if options.logx else _own_scale(x) for x in raw.x]
    if options.period is not None:
        scales[0] = cyclic_scale(options.period, scales[0], raw.x[0].name, raw.x[0].values)
    is_changed = options.logx or options.period is not None
    return Sample(
        x=_matrix([scale.forward(x.values) for scale, x in zip(scales, raw.x, strict=True)]),
        t=t_scale.forward(t),
        weights=raw.weights.values if raw.weights else None,
        counts=raw.counts.values if raw.counts else None,
        x_names=tuple(x.name for x in raw.x),
        t_name=raw.t.name,
        x_scales=tuple(scales),
        t_scale=t_scale,
        outcomes=outcomes,
        x_as_given=_matrix([x.values for x in raw.x]) if is_changed else None,
    )


def _own_scale(column: Column) -> Scale:
    scale = column.scale
    if not isinstance(scale, TimeScale):
        return scale
    first, last = scale.to_local(np.array([column.values.min(), column.values.max()]))
    return replace(scale, is_clock=bool(first >= 0 and last < 1))


def _log_scale(raw: Observations, column: Column, option: str) -> Scale:
    if isinstance(column.scale, TimeScale):
        raise OptionError(option, f"does not suit {column.name!r}, which holds dates")
    cause = f"{{}} has no logarithm; {spelled(option)} needs values above 0"
    _refuse(raw, column, column.values <= 0, cause)
    return LogScale(decimal=column.scale.decimal)


def _suggest_logarithms(sample: Sample) -> None:
    skewed = {}
    if all(type(s) is Scale for s in sample.x_scales) and all(map(suits_a_logarithm, sample.x.T)):
        skewed["logx"] = ", ".join(sample.x_names)
    if type(sample.t_scale) is Scale and suits_a_logarithm(sample.t):
        skewed["logt"] = sample.t_name
    if skewed:
        log.info(
            "most values of %s crowd at the low end; a logarithm may suit them: %s",
            " and ".join(skewed.values()),
            " ".join(spelled(option, True) for option in skewed),
        )


def _response(raw: Observations, event: Hashable | None) -> tuple[Floats, tuple[str, str] | None]:
    """t and, if it has two values, their labels with the event last. It is then 0 or 1."""
    t, name = raw.t.values, repr(raw.t.name)
    if raw.t.labels is None:
        ends = (0.0, 1.0) if event is None else (t.min(), t.max())
        # The first rows settle it for most data.
        if not all(np.isin(some, ends).all() for some in (t[:100], t)) or not np.ptp(t):
            if event is not None:
                raise no_effect("event", f"unless t has two values, which {name} has not")
            return t, None
        labels = {end: f"{end:.15g}" for end in ends}
    else:
        labels = {c: str(raw.t.labels[c]) for c in np.flatnonzero(np.bincount(t.astype(np.intp)))}
    truths = {code: _TRUTH.get(label.casefold()) for code, label in labels.items()}
    is_truth = None not in truths.values()
    if len(labels) != 2 and not is_truth:
        raise NwplotError(
            f"{name} must hold numbers, or two labels, but holds {listing(labels.values())}"
        )
    if event is None and not is_truth:
        options = " or ".join(spelled("event", label) for label in labels.values())
        raise NwplotError(f"{name} has two labels; say whose probability to fit: {options}")
    events = [code for code in labels if truths[code]]
    if event is not None:
        code = find_label(event, labels, "event", raw.t.name)
        events = [c for c in labels if c == code or (is_truth and truths[c] == truths[code])]
    other = next((label for code, label in labels.items() if code not in events), "no")
    return np.isin(t, events).astype(float), (other, labels[events[0]] if events else "yes")


def wanted_labels(column: Column, groups: Sequence[Hashable] | None) -> dict[int, Hashable]:
    """The groups' labels by their codes, in the order of the output."""
    pairs = list(enumerate(column.labels or ()))
    if groups is None:
        subject = f"the number of values in column {column.name!r}"
        limits.GROUPS.check(len(pairs), f"{subject}, of which {spelled('groups')} can pick some,")
    labels = dict(pairs if column.is_ordered else sorted(pairs, key=lambda p: label_order(p[1])))
    if groups is None:
        return labels
    limits.GROUPS.check(len(groups), f"{spelled('groups')}, with {len(groups)} labels,")
    codes = [find_label(group, labels, "groups", column.name) for group in groups]
    if len(set(codes)) < len(codes) or not codes:
        raise OptionError("groups", "must name at least one group, and each only once")
    return {code: labels[code] for code in codes}


def _take(sample: Sample, rows: Indices) -> Sample:
    def some(values: Floats | None) -> Any:
        return None if values is None else values.T.take(rows, axis=-1).T

    per_row = ("x", "t", "weights", "counts", "x_as_given")
    return replace(sample, **{name: some(getattr(sample, name)) for name in per_row})


def _matrix(columns: list[Floats]) -> Floats:
    """(N, p) with contiguous columns."""
    return columns[0][:, None] if len(columns) == 1 else np.array(columns).T
