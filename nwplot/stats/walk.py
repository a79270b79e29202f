"""Weights for a ladder of widths that may change from one stretch of x to the next.

A path takes one rung, and one kind of fit, at each step along x. Its weight is

    exp(−Σ risk of its choices) × Π chance of its moves,

where moving n rungs has a chance ∝ aⁿ. A rung's weight at a step is that of all the paths through
it: the forward-backward sums of a hidden Markov chain. Four values of a compete in the same way,
each half as likely as the one before. The first is 0, so the width stays constant unless the data
ask for a change.
"""

from typing import NamedTuple

import numpy as np

from nwplot.arrays import Floats

_MOVES = np.array([0.0, 3.0, 30.0, 300.0])  # rungs expected to be climbed over the whole way
_SWITCHES = 0.1  # changes of kind, for each of those


class Walk(NamedTuple):
    weights: Floats  # (steps, kinds, rungs), summing to 1 at each step
    risk: float  # −log of the weight of all paths


def walk(risks: Floats) -> Walk:
    """`risks` is (steps, kinds, rungs)."""
    steps, kinds, rungs = risks.shape
    least = risks.min(axis=(1, 2))
    merit = np.exp(-np.minimum(risks.reshape(steps, 1, -1) - least[:, None, None], 200))
    moves = _moves(steps, kinds, rungs)
    # The moves are symmetric, so one loop runs from both ends at once.
    both_ways = np.concatenate([merit, merit[::-1]], axis=1)
    arriving = np.empty((steps, len(moves), 2, kinds * rungs))
    totals = np.empty((steps, len(moves), 2, 1))
    state = np.full(arriving.shape[1:], 1 / (kinds * rungs))
    for step in range(steps):
        arriving[step] = state
        state *= both_ways[step]
        state /= np.add.reduce(state, axis=2, keepdims=True, out=totals[step])
        state = state @ moves + 1e-120
    through = arriving[:, :, 0] * merit * arriving[::-1, :, 1]
    through /= through.sum(axis=2, keepdims=True)
    evidence = np.log(totals[:, :, 0, 0]).sum(axis=0) - np.log(2) * np.arange(len(moves))
    total = np.logaddexp.reduce(evidence)
    weights = np.exp(evidence - total) @ through
    return Walk(weights.reshape(risks.shape), float(least.sum() - total))


def _moves(steps: int, kinds: int, rungs: int) -> Floats:
    """(rates, states, states): the chance of going from one state to another in a step."""
    rate = _MOVES[:, None, None] / steps

    def geometric(count: int, ratio: Floats) -> Floats:
        chance = ratio ** np.abs(np.subtract.outer(range(count), range(count)))
        chance *= (1 - ratio) / (1 + ratio)
        # What would fall off the ladder stays where it is.
        return np.asarray(chance + np.eye(count) * (1 - chance.sum(axis=2, keepdims=True)))

    def ratio(variance: Floats) -> Floats:
        """Solves 2a / (1 − a)² = variance."""
        return np.asarray(variance / (variance + 1 + np.sqrt(2 * variance + 1)))

    switch, climb = geometric(kinds, ratio(2 * _SWITCHES * rate)), geometric(rungs, ratio(rate))
    moves: Floats = np.einsum("rab,rij->raibj", switch, climb)
    return moves.reshape(len(rate), kinds * rungs, kinds * rungs)


def in_steps(values: Floats, steps: int) -> Floats:
    """Sums over `steps` runs of nearly equal length, along the first axis."""
    return np.add.reduceat(values, np.arange(steps) * len(values) // steps)


def step_centres(x: Floats, steps: int) -> Floats:
    return in_steps(x, steps) / in_steps(np.ones(len(x)), steps)
