"""The formulas of docs/adaptive.md written out literally, sharing no code with the product.

It serves up to 13 distinct x with no wild row, where each is a cell and no noise is serial.
"""

from itertools import pairwise, product

import numpy as np
from scipy.optimize import brentq


def gaussian(z):
    return np.exp(-np.square(z) / 2)


def moves(count, variance):
    """The chance of going from one of `count` places to another: ∝ aⁿ for n places."""
    a = brentq(lambda a: 2 * a / (1 - a) ** 2 - variance, 0, 1 - 1e-9, xtol=1e-15)
    chance = np.array([[a ** abs(i - j) for j in range(count)] for i in range(count)])
    chance *= (1 - a) / (1 + a)
    return chance + np.diag(1 - chance.sum(axis=1))


def chains(steps, kinds, rungs):
    """Each rate's prior weight, and its chances of going from one (kind, rung) to another."""
    for number, rate in enumerate((0, 3, 30, 300)):
        yield 0.5**number, np.kron(moves(kinds, 0.2 * rate / steps), moves(rungs, rate / steps))


def weights_by_paths(risks):
    """Every path, one by one."""
    merit, weights = np.exp(-risks.reshape(len(risks), -1)), np.zeros(risks.shape)
    steps, states = merit.shape
    for (prior, move), path in product(chains(*risks.shape), product(range(states), repeat=steps)):
        chance = prior * np.prod([move[step] for step in pairwise(path)])
        weights.reshape(steps, -1)[range(steps), path] += chance * merit[range(steps), path].prod()
    return weights / weights[0].sum()


def weights_by_products(risks):
    """The same sum as products of matrices, for ladders with too many paths to list."""
    merit = np.exp(-risks.reshape(len(risks), -1).astype(np.longdouble))
    weights = np.zeros_like(merit)
    for (prior, move), step in product(chains(*risks.shape), range(len(merit))):
        before = after = np.ones(merit.shape[1])
        for earlier in merit[:step]:
            before = (before * earlier) @ move
        for later in merit[:step:-1]:
            after = move @ (later * after)
        weights[step] += prior * before * merit[step] * after
    return (weights / weights[0].sum()).astype(float).reshape(risks.shape)


def level_from_replicates(x, scatter, freedom):
    """s² at each x, where each has at least 3 degrees of freedom of its own."""
    steps, average = len(x), scatter.sum() / freedom.sum()
    sums, index = scatter / average + 1e-3 * freedom, np.arange(len(x))
    position = (x - x[0]) / np.ptp(x) + index / (steps - 1)
    position -= np.average(position, weights=freedom)
    trends = [np.exp(slope * position) for slope in np.linspace(-4, 4, 161)]
    shapes = np.ones(steps), min(trends, key=lambda trend: np.sum(sums / trend))
    local, deviance = np.empty((2, steps, 2, 8))
    for step, kind, rung in np.ndindex(local.shape):
        shape, k = shapes[kind], gaussian((index - step) / (2 ** (7 - rung) / 1.5))
        local[step, kind, rung] = shape[step] * (k @ (sums / shape)) / (k @ freedom)
        k[step] = 0
        ratio = sums[step] / freedom[step] / (shape[step] * (k @ (sums / shape)) / (k @ freedom))
        deviance[step, kind, rung] = freedom[step] * (ratio - 1 - np.log(ratio))
    risks = deviance / (2 * max(1, deviance.mean(axis=0).min()))
    risks[:, 1] += 1 / steps
    level = np.exp(np.sum(weights_by_products(risks) * np.log(local), axis=(1, 2)))
    return level * average * np.sum(sums / level) / freedom.sum()


def level_from_differences(x, t):
    """s² from single rows, when they are too few for it to vary."""
    squares = []
    for first in range(len(x) - 3):
        near = slice(first, first + 4)
        factors = np.polyfit(x[near] - x[first], np.eye(4), 3)[0]
        squares.append((factors @ t[near]) ** 2 / (factors @ factors))
    return np.mean(squares)


def local_fit(x, t, weight, at, sigma, degree):
    """Weighted least squares, damped as in docs/model.md: its value and its influence."""
    k = weight * gaussian((x - at) / sigma)
    support, k = k.sum(), k / k.sum()
    z = (x - at) / min(sigma, np.ptp(x) / 4)

    def faded_inverse(variance):
        ratio = np.clip(variance / 1e-3, 0, 1)
        return ratio * (3 - 2 * ratio) / max(variance, 1e-3)

    line, target = z - k @ z, -(k @ z)
    row = 1 + (degree > 0) * line * target * faded_inverse(k @ line**2)
    own = 1 + (degree > 0) * target**2 * faded_inverse(k @ line**2)
    if degree == 2:
        tilt = (k @ line**3) * faded_inverse(k @ line**2)
        square, aim = (value**2 - k @ line**2 - tilt * value for value in (line, target))
        row = row + square * aim * faded_inverse(k @ square**2)
        own += aim**2 * faded_inverse(k @ square**2)
    return (k * row) @ t, own / support


class LiteralAdaptive:
    """At the cells, which have the mean t of their `rows` and that mean's `variance`."""

    def __init__(self, x, t, rows, variance, degree=None):
        run = min(8, len(x) - 1)
        narrowest, widths = 0.6 * np.min(x[run:] - x[:-run]) / run, [2 * np.ptp(x)]
        while widths[-1] > narrowest:
            widths.append(widths[-1] / np.sqrt(2))
        degrees = (1, 2) if degree is None else (degree,)
        fits = [
            [[local_fit(x, t, 1 / variance, at, sigma, d) for sigma in widths] for d in degrees]
            for at in x
        ]
        fits = np.moveaxis(fits, -1, 0)
        if degree is None:
            fits[..., 1, 1:] += 0.6 * np.diff(fits[..., 1, :])
        (values, influences), column = fits, (slice(None), None, None)
        h, nu = np.minimum(influences / variance[column], 1), 8 * rows[column]
        misfit = (nu + 1) * np.log(1 + (t[column] - values) ** 2 / variance[column] / nu)
        risks = (misfit + 2.7 * h + 2 * h**2) / 1.8 + 0.7 * np.equal(degrees, 2)[:, None] / len(x)
        weights = weights_by_products(risks)
        for rung, sigma in enumerate(widths):
            k = gaussian(np.subtract.outer(x, x) / (0.3 * sigma))
            weights[..., rung] = k @ weights[..., rung] / k.sum(axis=1, keepdims=True)
        weights /= weights.sum(axis=(1, 2), keepdims=True)

        def blend(table):
            return np.sum(weights * table, axis=(1, 2))

        weights *= np.minimum(2 * (widths / np.exp(blend(np.log(widths)))[column]) ** 2, 1)
        weights /= weights.sum(axis=(1, 2), keepdims=True)
        self.x, self.heights, self.sigma = x, blend(values), np.exp(blend(np.log(widths)))
        own, apart = blend(np.sqrt(np.abs(influences))) ** 2, values - self.heights[column]
        halved = apart[..., np.minimum(np.arange(len(widths)) + 2, len(widths) - 1)]
        share = (blend(apart**2) + 0.6 * blend(halved) ** 2) / own
        k = gaussian(np.subtract.outer(x, x) / (0.3 * self.sigma[:, None]))
        self.se = np.sqrt(own * (0.9 + k @ share / k.sum(axis=1)))

    def mean(self, at):
        x, m = self.x, self.heights
        reach, secants = np.minimum(self.sigma, np.ptp(x) / 8), np.diff(m) / np.diff(x)
        steepest = [np.abs(secants[max(i - 1, 0) : i + 1]).max() for i in range(len(x))]
        reach = np.minimum(reach, np.ptp(m) / 2 / np.array(steepest))
        if not x[0] <= at <= x[-1]:
            end = 0 if at < x[0] else -1
            return m[end] + secants[end] * reach[end] * np.tanh((at - x[end]) / reach[end])
        slopes, i = np.gradient(m, x), min(np.searchsorted(x, at, "right") - 1, len(x) - 2)
        gap = x[i + 1] - x[i]
        u, (e0, e1) = (at - x[i]) / gap, slopes[i : i + 2] - secants[i]
        n0, n1 = np.maximum(gap / reach[i : i + 2], 2)
        return m[i] + gap * (u * secants[i] + e0 * u * (1 - u) ** n0 - e1 * (1 - u) * u**n1)
