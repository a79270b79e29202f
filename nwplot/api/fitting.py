"""The public `fit`."""

import os
from collections.abc import Hashable, Mapping, Sequence
from difflib import get_close_matches
from inspect import signature
from typing import Any, overload

from nwplot import limits
from nwplot.api.memory import gather
from nwplot.api.prepare import Preparation, prepare
from nwplot.columns import Column, Observations
from nwplot.convert import as_list, column_names, is_pandas
from nwplot.errors import NwplotError, OptionError, needs, no_effect, spelled
from nwplot.sample import Sample
from nwplot.stats.fit import Fit
from nwplot.stats.grading import Grading
from nwplot.stats.groups import Groups
from nwplot.stats.model_options import ModelOptions, SigmaLike, read_bounds
from nwplot.stats.pool import Pool

_KNOWN_ELSEWHERE = {"y": ["t"], "bandwidth": ["sigma"], "hue": ["group"], "by": ["group"]}


@overload
def fit(*arguments: Any, group: None = None, **options: Any) -> Fit: ...
@overload
def fit(*arguments: Any, group: Any, **options: Any) -> Groups: ...
def fit(  # type: ignore[misc]
    x: Any = None,
    t: Any = None,
    sigma: SigmaLike = "adaptive",
    sigma_t: float | str = "auto",
    degree: int | None = None,
    weights: Any = None,
    *,
    data: Any = None,
    group: Any = None,
    groups: Sequence[Hashable] | None = None,
    counts: Any = None,
    smooth: float = 1,
    bounds: Sequence[float | None] | None = None,
    event: Hashable | None = None,
    logx: bool = False,
    logt: bool = False,
    logy: bool = False,
    period: Any = None,
    breaks: Any = (),
    predictors: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    missing: Sequence[str] | None = None,
    lines: Sequence[int] | None = None,
    sheet: str | None = None,
    **unknown: Any,
) -> Fit | Groups:
    """Kernel regression of `t` on `x`; with `group`, a mapping from each label to its fit.

    `x`, `t`, `weights`, `counts` and `group` are columns of values, or else their names in `data`:
    a data frame, a lazy frame, a path, or "-" for standard input. `x` may be several columns.
    `sigma` is "adaptive", or one width for all of x: a number, one per predictor, a matrix, a
    duration such as "30d", or a rule ("auto", "cv", "aicc", "density-cv", "cv-full").
    The other keywords are the options of `nwplot fit`.
    The data are read and copied at once; nothing is computed until it is asked for.

    >>> import nwplot
    >>> doses = {"dose": [1, 10, 100, 1000], "effect": [2, 4, 6, 8]}
    >>> fit = nwplot.fit("dose", "effect", data=doses, logx=True, sigma=1, degree=1)
    >>> fit.mean([10, 10_000]).round(3)
    array([ 4., 10.])
    """
    _refuse_unknown(unknown)
    if data is None and isinstance(t, str) and (isinstance(x, str) or column_names(x)):
        raise OptionError("t", f"is {t!r}; give its values, or the frame or file as data=")
    ModelOptions(sigma, sigma_t, degree, smooth)  # a slip is caught before a long read
    if bounds is not None:
        read_bounds(bounds)
    if groups is not None and group is None:
        raise needs("groups", "group")
    if groups is not None:
        groups = as_list(groups)
    preparation = Preparation(groups, event, logx, logt or logy, period)
    roles = _given(t=t, weights=weights, counts=counts, group=group)
    dialect = _given(
        sep=sep,
        decimal=decimal,
        encoding=encoding,
        date_format=date_format,
        missing=missing,
        lines=lines,
        sheet=sheet,
    )
    breaks = () if breaks is None else breaks
    gradings: list[Grading] = []
    if isinstance(data, str | os.PathLike):
        observations = _read(os.fsdecode(data), x, roles, predictors, dialect)
    elif isinstance(data, Sample):
        observations = _built_in(data, [*_given(x=x), *roles, *dialect])
    else:
        is_lazy = _is_lazy(data)
        _check_for_python(x, roles, dialect, is_lazy)
        if is_lazy:
            from nwplot.api.lazy.reduce import Reduction

            reduction = Reduction(data, x, roles, preparation)
            observations, gradings = reduction.observations(breaks, sigma), reduction.gradings
        else:
            observations = gather(x, roles, data, date_format, missing)
    samples = prepare(observations, preparation)
    pool = Pool(list(samples.values()), bounds, breaks, gradings)
    fits = {
        label: Fit(each, sigma, sigma_t, degree, smooth, pool) for label, each in samples.items()
    }
    return fits[None] if group is None else Groups(fits)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse_unknown(unknown: dict[str, Any]) -> None:
    known = list(signature(fit).parameters)[:-1]
    for name in unknown:
        near = _KNOWN_ELSEWHERE.get(name) or get_close_matches(name, known)
        remedy = f"did you mean {near[0]}?" if near else f"it takes {', '.join(known)}"
        raise NwplotError(f"fit has no keyword {name!r}; {remedy}")


def _built_in(sample: Sample, given: list[str]) -> Observations:
    if given:
        raise no_effect(given[0], "on the built-in data; name a file, or - for standard input")
    xs = map(Column, sample.x_names, sample.x.T)
    return Observations(tuple(xs), Column(sample.t_name, sample.t), source="the built-in data")


def _check_for_python(
    x: Any, roles: dict[str, Any], dialect: dict[str, Any], is_lazy: bool
) -> None:
    if is_lazy and "missing" in dialect:
        raise OptionError("missing", "does not reach a lazy frame; filter those rows in its engine")
    for name in dialect:
        if name not in ("date_format", "missing"):
            raise no_effect(name, "unless data is a file")
    if x is None or "t" not in roles:
        raise NwplotError('fit needs x and t, as in fit(x, t) or fit("age", "height", data=frame)')


def _is_lazy(data: Any) -> bool:
    if data is None or isinstance(data, Mapping) or is_pandas(data):
        return False
    import narwhals.stable.v2 as nw

    is_lazy = isinstance(nw.from_native(data, pass_through=True), nw.LazyFrame)
    if not is_lazy and hasattr(data, "npartitions"):  # reading it whole could exhaust the memory
        raise OptionError("data", "is a Dask frame, which needs: pip install 'nwplot[dask]'")
    return is_lazy


def _read(
    source: str, x: Any, roles: dict[str, Any], predictors: int | None, dialect: dict[str, Any]
) -> Observations:
    from nwplot.io.dialect import Dialect
    from nwplot.io.read import read_columns

    def name(role: str, column: Any) -> str:
        if not isinstance(column, str | int):
            raise OptionError(role, "must be a column's name or position when data is a file")
        return str(column)

    several = x if isinstance(x, list | tuple) else [] if x is None else [x]
    limits.PREDICTORS.check(len(several), f"{spelled('x')}, with {len(several)} columns,")
    return read_columns(
        source,
        Dialect(**dialect),
        x=[name("x", column) for column in several],
        predictors=predictors,
        **{role: name(role, column) for role, column in roles.items()},
    )
