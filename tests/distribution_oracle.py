"""docs/distribution.md written out literally, sharing no code with the product.

It takes one predictor with a few distinct values, each of which is then a knot and a block, and
no weights. Every curve is a least-squares line.
"""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.special import softmax
from scipy.stats import entropy, gmean, norm

STEP = 0.01
Y = np.arange(-2000, 2001) * STEP


def line(x, values):
    """The line, its values at the rows, and the rows' leverage."""
    fitted = np.polynomial.Polynomial.fit(x, values, 1)
    return fitted, fitted(x), 1 / len(x) + (x - x.mean()) ** 2 / (len(x) * x.var())


def left_out(x, values):
    _, fitted, leverage = line(x, values)
    return (values - fitted) / (1 - leverage)


def in_blocks(x, values, summary):
    summaries = {place: summary(values[x == place]) for place in set(x)}
    return np.array([summaries[place] for place in x])


def quartile(x, values, level):
    return in_blocks(x, values, lambda some: np.quantile(some, level, method="inverted_cdf"))


def rough_scale(x, r):
    return quartile(x, np.abs(r), 0.75) / 1.15


def pull(u):
    h = np.tanh(u / 1.3)
    return 1.3 * (h - h.mean()) / np.mean(1 - h**2)


def link_offset(x, t, r):
    """For a lower bound of 0. None stands for no link."""
    mean = np.clip(t - r, t.min(), t.max())
    scores = {None: -np.log(in_blocks(x, t - mean, np.var)).sum() / 2}
    for a in np.array([1, 0.3, 0.1, 0.03, 0.01, 0.001]) * t.mean():
        variance = in_blocks(x, (mean + a) * np.log((t + a) / (mean + a)), np.var)
        scores[a] = -np.log(variance).sum() / 2 - np.log((t + a) / (mean + a)).sum()
    return next(a for a in scores if scores[a] > max(scores.values()) - 2 - len(t) / 200)


def centre(x, g):
    """The curve, the residuals, and whether the tails are long."""
    r = left_out(x, g)
    u = r / rough_scale(x, r)
    if pull(u).var() >= min(0.7 * u.var(), u.var() - 0.001 * len(x) / 2):
        return line(x, g)[0], r, False
    lower, upper = quartile(x, g, 0.25), quartile(x, g, 0.75)
    start = line(x, np.clip(g, lower - 2 * (upper - lower), upper + 2 * (upper - lower)))[1]
    s0 = rough_scale(x, g - start)
    values = start + s0 * pull((g - start) / s0)
    return line(x, values)[0], g - values + left_out(x, values), True


def scale(x, r):
    """The curve of log s, and z."""
    log_s = np.log(rough_scale(x, r))
    for _ in range(2):
        u = r / np.exp(log_s)
        v = u**2 / (1 + u**2 / 9)
        values = log_s + (v - v.mean()) / np.mean(2 * v / (1 + u**2 / 9))
        curve, log_s, _ = line(x, values)
    return curve, r / np.exp(
        np.clip(values - left_out(x, values), log_s.min() - 1, log_s.max() + 1)
    )


def borrowed(x, z, knot):
    """The histogram H at one knot, and its effective rows."""
    places, rows = np.unique(x, return_counts=True)
    position = ((rows.cumsum() - rows / 2) / len(x) + (places - x.min()) / np.ptp(x)) / 2
    y = np.clip(3 * np.arcsinh(z / 3), -16, 16)
    own = np.array([np.maximum(1 - np.abs(y[x == p, None] - Y) / STEP, 0).sum(0) for p in places])
    ends = np.searchsorted(own.sum(0).cumsum() / len(x), norm.cdf(np.linspace(-2, 2, 11)) - 1e-9)
    classes = np.array([part.sum(axis=1) for part in np.split(own, ends + 1, axis=1)]).T
    usual = classes.sum(axis=0) / len(x)
    apart = position[:, None] - position

    def kernel(closeness):
        return closeness / (closeness @ rows)[:, None]

    def chi_square(k):
        return rows * ((classes / rows[:, None] - k @ classes) ** 2 / usual).sum(axis=1)

    dispersion = 1
    if np.median(np.sort(np.abs(apart))[:, 1]) <= 0.04:
        k = kernel(np.exp(-0.5 * (apart / 0.01) ** 2) * (apart != 0))
        dispersion = max(1, np.median(chi_square(k) / (11 * (1 + rows * (k**2 @ rows)))))
    near, shares, losses = 0.1 + 0.9 * np.exp(-0.5 * (apart / 0.1) ** 2), [], []
    widths = 2 / np.sqrt(2) ** np.arange(13)
    for width in widths:
        k = kernel(np.exp(-0.5 * (apart / width) ** 2))
        risk = chi_square(k) / dispersion + 1.8 * 11 * k.diagonal() * rows
        shares.append(k)
        losses.append(near @ risk / 3.5 + (40 * k**2 @ rows) ** 4)
    trust = softmax(-np.array(losses), axis=0)
    blends = (trust[:, :, None] * shares).sum(axis=0)
    blur = norm.pdf(apart[knot], scale=0.4 * gmean(widths, weights=trust[:, knot]))
    blend = np.average(blends, axis=0, weights=blur)
    return blend @ own, 1 / (blend**2 @ rows) / dispersion


def under_kernel(masses, width, power=0):
    """Σ masses · K · offset^power at each node, with the offset in widths."""
    offset = np.arange(-600, 601) * STEP / max(width, 0.02)
    bell = norm.pdf(offset) / norm.pdf(offset).sum()
    return np.correlate(masses, bell * offset**power, "same") + 1e-13 * (power == 0)


def shape(histogram, n):
    """The masses at the nodes, and whether any refinement acted."""
    normal = norm.pdf(3 * np.sinh(Y / 3)) * np.cosh(Y / 3) * STEP
    histogram, b = (n * histogram + 3 * normal) / (n + 3), 1.3 * n ** (-1 / 7)

    def count(masses, width):
        return masses * n * 2 * np.sqrt(np.pi) * width / STEP

    def locally_normal(b):
        total, first, second = (under_kernel(histogram, b, power) for power in range(3))
        d, near = first / total, count(total, b)
        v = (near * (second / total - d**2) + 2) / (near + 2)
        return total / np.sqrt(v) * np.exp(-(d**2) / (2 * v))

    f = locally_normal(b)
    negentropy = norm.entropy(0, np.cov(Y, aweights=f, ddof=0) ** 0.5) - entropy(f) - np.log(STEP)
    b *= max(np.exp(-3 * negentropy), 0.5)
    whole, near, is_refined = locally_normal(b), np.abs(Y) < 6.005, False
    f, histogram = whole[near], histogram[near]
    for width in np.maximum(b / np.sqrt(2) ** np.arange(8), min(15 / n, b)):
        seen, expected = under_kernel(histogram, width), under_kernel(f, width)
        apart = 2 * (np.sqrt(count(seen, width) + 3 / 8) - np.sqrt(count(expected, width) + 3 / 8))
        w = np.clip(np.abs(apart) - 3, 0, 1)
        f *= under_kernel(f * (1 + w * (seen / expected - 1)), width / 2) / under_kernel(
            f, width / 2
        )
        is_refined |= w.any()
    whole[near] = f
    return whole / whole.sum(), is_refined


class LiteralDistribution:
    """At the `knot`-th distinct x. If t has no negative value, 0 is a bound."""

    def __init__(self, x, t, knot, dependence):
        at, self.is_bounded = np.unique(x)[knot], t.min() >= 0
        widening = np.sqrt(1 + (2 / len(t)) * (3 * dependence - 2))
        self.heap = line(x, 1.0 * (t == 0))[0](at) if t.min() == 0 else 0
        x, t, r = x[t != 0], t[t != 0], left_out(x, t)[t != 0]
        self.offset = link_offset(x, t, r) if self.is_bounded else None
        curve, r, self.has_long_tails = centre(x, self._g(t))
        log_s, z = scale(x, widening * r)
        self.centre, self.scale = curve(at), np.exp(log_s(at))
        self.masses, self.is_refined = shape(*borrowed(x, z, knot))

    def _g(self, t):
        return t if self.offset is None else np.log(t + self.offset)

    def cdf(self, t):
        def y(t):
            return 3 * np.arcsinh((self._g(t) - self.centre) / self.scale / 3)

        below = make_interp_spline(Y, self.masses / STEP, k=1).antiderivative()
        spilt = below(np.maximum(2 * y(0.0) - y(t), Y[0])) if self.is_bounded else 0
        return self.heap + (1 - self.heap) * (below(y(t)) - spilt)
