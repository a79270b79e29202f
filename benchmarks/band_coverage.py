"""How often the 95% bands cover, at the default bandwidth, in seeded simulations."""

import logging

import numpy as np
from auto_rule import ar1, bump, sine

import nwplot

REPEATS = 200
CURVES = {"sine": sine(1), "bump": bump, "line": lambda x: 2 * x, "3 waves": sine(3)}


def noise_level(x):
    return 0.15 + 0.35 * x


def coverage(curve, rows: int, rho: float, degree: int, seed: int) -> list[float]:
    """Pointwise, simultaneous and prediction coverage in one sample, and the share left empty."""
    random = np.random.default_rng(seed)
    x, new_x = np.sort(random.beta(1.3, 2, (2, rows)))
    t = curve(x) + noise_level(x) * ar1(random, rows, rho)
    new_t = curve(new_x) + random.normal(0, noise_level(new_x))
    fit, at = nwplot.fit(x, t, degree=degree), np.linspace(x[0], x[-1], 100)

    def inside(band, values):
        lower, upper = band
        return ((lower <= values) & (values <= upper))[~np.isnan(lower)]

    return [
        inside(fit.confidence(at), curve(at)).mean(),
        inside(fit.confidence(at, simultaneous=True), curve(at)).all(),
        inside(fit.prediction(new_x), new_t).mean(),
        np.isnan(fit.confidence(at)[0]).mean(),
    ]


def main() -> None:
    logging.disable()
    print(f"{REPEATS} samples each; pointwise, simultaneous, prediction, empty; degree 0, then 1")
    for rows, rho in ((300, 0), (600, 0.7)):
        for name, curve in CURVES.items():
            cells = [
                np.mean([coverage(curve, rows, rho, degree, s) for s in range(REPEATS)], axis=0)
                for degree in (0, 1)
            ]
            print(
                f"{name:8} N = {rows}, AR(1) {rho:<4}",
                *(f"{c:7.1%}" for c in np.ravel(cells)),
                flush=True,
            )


if __name__ == "__main__":
    main()
