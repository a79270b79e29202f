"""The fits of several groups."""

from collections.abc import Hashable, Iterator, Mapping

from nwplot.categories import find_label
from nwplot.errors import NwplotError, OptionError
from nwplot.stats.fit import Fit
from nwplot.stats.model_options import SigmaLike


class Groups(Mapping[Hashable, Fit]):
    """A fit for each label, in order. A label also answers to its text: `fits[1]` is `fits["1"]`.

    >>> import nwplot
    >>> fits = nwplot.fit([1, 2, 3] * 2, [4, 4, 4, 7, 7, 7], sigma=1, group=[*"aaabbb"])
    >>> {label: fit.mean(2).item() for label, fit in fits.items()}
    {'a': 4.0, 'b': 7.0}
    """

    def __init__(self, fits: Mapping[Hashable, Fit]) -> None:
        self._name = str(next(iter(fits.values())).sample.group_name)
        if not any(fit.is_fitted for fit in fits.values()):
            raise NwplotError(f"no group of {self._name!r} has enough rows to fit")
        self._fits = dict(fits)
        self._by_text = {str(label): fit for label, fit in fits.items()}

    def __getitem__(self, label: Hashable) -> Fit:
        return self._fits[label] if label in self._fits else self._by_text[str(label)]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def __repr__(self) -> str:
        return repr(self._fits)

    def pair(self, a: Hashable, b: Hashable) -> tuple[Fit, Fit]:
        """The two fits whose difference is wanted."""
        labels = {fit: label for label, fit in self.items()}
        first, second = (find_label(label, labels, "difference", self._name) for label in (a, b))
        if first is second:
            raise OptionError("difference", f"names {a!r} twice; it needs two groups")
        for fit in (first, second):
            if not fit.is_fitted:
                raise OptionError("difference", f"names {labels[fit]!r}, which is too small to fit")
        return first, second

    def with_bandwidth(self, sigma: SigmaLike, sigma_t: float | str = "auto") -> "Groups":
        return Groups({label: fit.with_bandwidth(sigma, sigma_t) for label, fit in self.items()})
