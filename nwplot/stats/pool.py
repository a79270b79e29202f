"""The samples of one call, with what all their fits share: bounds, breaks and smoothness."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from nwplot.arrays import Floats
from nwplot.errors import NwplotError, OptionError, spelled
from nwplot.sample import Sample, end_to_end
from nwplot.stats.adaptive.mean import AdaptiveMean
from nwplot.stats.adaptive_model import Adaptive
from nwplot.stats.bandwidth import LARGEST_RATIO
from nwplot.stats.bounds import Bounds, find_bounds, is_whole
from nwplot.stats.grading import Grading, Gradings
from nwplot.stats.model import Model
from nwplot.stats.model_options import ADAPTIVE, ModelOptions, read_bounds, read_breaks
from nwplot.stats.select.rules import RULES, obstacle_to
from nwplot.stats.sums.cloud import Cloud
from nwplot.stats.sums.domain import Domain
from nwplot.stats.textbook import Textbook

_FEWEST_IN_A_GROUP = 3


class Pool:
    def __init__(
        self,
        samples: Sequence[Sample],
        bounds: Any = None,
        breaks: Any = (),
        gradings: Sequence[Grading] = (),
    ) -> None:
        """`gradings` are those by which a lazy engine has reduced the rows, if one has."""
        self.samples, self._gradings = samples, Gradings(samples, gradings)
        for sample in samples:
            _check_spans(sample)
        self._given_bounds = None if bounds is None else self._checked(*read_bounds(bounds))
        self.breaks = read_breaks(breaks, samples[0].x_scales[0])  # in the data's own units
        for value in self.breaks:
            if not any(value in self.breaks_in(sample) for sample in samples):
                shown = samples[0].x_scales[0].format(value)
                raise OptionError("breaks", f"needs data on both sides of {shown}")
        self._clouds: dict[Sample, Cloud] = {}
        self._means: dict[tuple[int | None, float], dict[Sample, AdaptiveMean]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_clouds": {}, "_means": {}}

    def breaks_in(self, sample: Sample) -> Floats:
        """The breaks with some of this sample's rows on each side."""
        scale, (low, high) = sample.x_scales[0], sample.x_limits[0]
        places = scale.forward(self.breaks)
        return self.breaks if scale.cycle else self.breaks[(places > low) & (places <= high)]

    def model(self, sample: Sample, options: ModelOptions) -> Model:
        cloud, sigma_t = self._cloud(sample), options.sigma_t_for(sample)
        if options.rule != ADAPTIVE:
            sigma, degree = options.sigma_for(sample), int(options.degree or 0)
            return Textbook(sample, cloud, sigma, sigma_t, degree, lambda: self.bounds)
        settings = None if options.degree is None else int(options.degree), float(options.smooth)
        fit_curve = partial(AdaptiveMean, degree=settings[0], smooth=settings[1])
        if settings not in self._means:
            fitted = [each for each in self.samples if not self.obstacle(each, ADAPTIVE)]
            self._means[settings] = {each: fit_curve(self._cloud(each)) for each in fitted}
            AdaptiveMean.smooth_alike(list(self._means[settings].values()))
        curve = self._means[settings].get(sample) or fit_curve(cloud)
        return Adaptive(curve, fit_curve, lambda: self.bounds, sigma_t, _constant_x(sample))

    def obstacle(self, sample: Sample, rule: str | None) -> str | None:
        """Why a sample cannot be fitted, if it cannot."""
        if rule is not None and len(self.samples) > 1:
            if sample.size < _FEWEST_IN_A_GROUP:
                return f"it has only {'1 row' if sample.size == 1 else f'{sample.size} rows'}"
            found = _constant_x(sample) if rule == ADAPTIVE else obstacle_to(RULES[rule], sample)
            if found:
                return found
        return self._lone_row(sample)

    def _lone_row(self, sample: Sample) -> str | None:
        """A complaint, if the breaks cut off a stretch that has under two rows."""
        domain = self._cloud(sample).domain
        if not domain.breaks:
            return None
        first = int(domain.period is not None)  # a cycle starts at a break
        rows = np.bincount(domain.side(sample.x[:, 0]), sample.counts, len(domain.breaks) + 1)[
            first:
        ]
        return None if rows.min() > 1 else f"{spelled('breaks')} leaves under 2 rows on one side"

    def _cloud(self, sample: Sample) -> Cloud:
        if sample not in self._clouds:
            scale, x = sample.x_scales[0], tuple(np.ascontiguousarray(sample.x.T))
            breaks = tuple(scale.forward(self.breaks_in(sample)).tolist())
            domain = Domain(scale.period, breaks, self._gradings)
            cloud = Cloud.of_rows(x, sample.t, sample.weights, sample.counts, domain)
            vars(cloud)["limits"] = sample.x_limits.T  # spares it a pass over the rows
            self._clouds[sample] = cloud
        return self._clouds[sample]

    @cached_property
    def bounds(self) -> Bounds:
        """In the model's coordinates."""
        first = self.samples[0]
        if self._given_bounds is not None:
            return self._given_bounds
        if first.outcomes:
            return Bounds(0, 1)
        counts = None if first.counts is None else end_to_end(self.samples, "counts")
        return find_bounds(
            end_to_end(self.samples, "t"), counts, zero_is_a_floor=not first.t_scale.logarithmic
        )

    @cached_property
    def is_whole(self) -> bool:
        """Whether t, in its own units, holds only whole numbers."""
        scale, t = self.samples[0].t_scale, end_to_end(self.samples, "t")
        if not scale.logarithmic:
            return is_whole(t)
        nearest = np.maximum(np.rint(scale.inverse(t)), 1)
        return np.array_equal(scale.forward(nearest), t)

    def _checked(self, low: float, high: float) -> Bounds:
        scale = self.samples[0].t_scale
        with np.errstate(divide="ignore"):
            ends = np.log10(np.maximum([low, high], 0)) if scale.logarithmic else (low, high)
        for sample in self.samples:
            for value in sample.t_limits:
                if not ends[0] <= value <= ends[1]:
                    shown = scale.format(float(scale.inverse(np.array([value]))[0]))
                    raise OptionError("bounds", f"leaves out {shown}, a value of {sample.t_name}")
        return Bounds(*map(float, ends))


def _constant_x(sample: Sample) -> str | None:
    if np.ptp(sample.x_limits, axis=1).any():
        return None
    return f"column {sample.x_names[0]} has only one distinct value"


def _check_spans(sample: Sample) -> None:
    spans = [*sample.x_limits.tolist(), sample.t_limits]
    for name, (low, high) in zip((*sample.x_names, sample.t_name), spans, strict=True):
        if high > low and not 1 / LARGEST_RATIO < high - low < LARGEST_RATIO:
            raise NwplotError(f"{name} spans {high - low:g}; rescale it to within 1e±60")
