"""The data that the commands use when they are given no file."""

import numpy as np

from nwplot.sample import Sample


def ten_points() -> Sample:
    """Ten noisy values of sin(2πx), in the manner of PRML's running example."""
    t = np.array([0.4, 0.8, 1.1, 1.0, 0.0, 0.1, -1.0, -0.5, -0.6, 0.3])
    return Sample(x=(np.arange(10) / 9)[:, None], t=t)


def noisy_grid() -> Sample:
    """sin(2πx₁) + x₂ + N(0, 0.25²) on a 30×30 grid over the unit square."""
    x2, x1 = np.indices((30, 30)).reshape(2, -1) / 29
    # RandomState's stream is frozen, so these data are the same under every numpy.
    noise = np.random.RandomState(63).normal(0, 0.25, x1.size)
    return Sample(
        x=np.array([x1, x2]).T,
        t=np.sin(2 * np.pi * x1) + x2 + noise,
        x_names=("x1", "x2"),
    )
