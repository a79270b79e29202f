"""How near `auto` and `cv` come to the best fixed σ, in seeded simulations."""

import logging

import numpy as np

import nwplot

REPEATS = 21


def sine(waves: float):
    return lambda x: np.sin(2 * np.pi * waves * x)


def bump(x):
    return x + 2 * np.exp(-200 * (x - 0.5) ** 2)


def doppler(x):
    return 3 * np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05))


def blocks(x):
    return np.floor(12 * x) * 7 % 5 / 2


def ar1(random, rows: int, rho: float):
    noise = random.normal(0, 1, rows)
    for n in range(1, rows):
        noise[n] = rho * noise[n - 1] + np.sqrt(1 - rho**2) * noise[n]
    return noise


# name: (target, curve, rows, evenly spaced, noise, AR(1) coefficient, what is done to the rows)
CASES = {
    "sine, N = 100": (1.3, sine(1), 100, False, 0.3, 0, None),
    "sine": (1.3, sine(1), 500, False, 0.3, 0, None),
    "bump": (1.3, bump, 500, False, 0.3, 0, None),
    "10 waves": (1.3, sine(10), 500, False, 0.3, 0, None),
    "25 waves": (1.3, sine(25), 500, False, 0.3, 0, None),
    "25 waves, even x": (1.3, sine(25), 500, True, 0.3, 0, None),
    "10 waves, much noise": (1.3, sine(10), 500, True, 1.0, 0, None),
    "5 waves, little noise": (1.3, sine(5), 500, True, 0.02, 0, None),
    "Doppler, even x": (1.3, doppler, 500, True, 0.1, 0, None),
    "12 steps, even x": (1.3, blocks, 500, True, 0.1, 0, None),
    "8 years of months": (1.3, sine(8), 96, True, 0.27, 0, None),
    "15 years of months": (1.3, sine(15), 180, True, 0.27, 0, None),
    "duplicated rows": (1.5, sine(1), 500, False, 0.3, 0, "duplicates"),
    "one wild t": (1.5, sine(1), 500, False, 0.3, 0, "wild"),
    "one far-away x": (1.5, sine(1), 500, False, 0.3, 0, "far"),
    "AR(1) 0.3": (2, sine(1), 500, True, 0.3, 0.3, None),
    "AR(1) 0.6": (2, sine(1), 500, True, 0.3, 0.6, None),
    "AR(1) 0.8, uneven x": (2, sine(1), 500, False, 0.3, 0.8, None),
    "AR(1) 0.9": (2, sine(1), 500, True, 0.3, 0.9, None),
    "AR(1) 0.7, 4 waves": (2, sine(4), 500, True, 0.3, 0.7, None),
    "AR(1) 0.7, N = 150": (2, sine(1), 150, True, 0.3, 0.7, None),
}


def error_ratios(case, degree: int, seed: int, rules=("auto", "cv")) -> list[float]:
    """Each rule's mean squared error against the true curve, over that of the best fixed σ."""
    _, curve, rows, even, noise, rho, damage = case
    random = np.random.default_rng(seed)
    x = np.linspace(0, 1, rows) if even else np.sort(random.random(rows))
    t = curve(x) + noise * ar1(random, rows, rho)
    given = {
        None: (x, t),
        "duplicates": (np.tile(x, 2), np.tile(t, 2)),
        "wild": (np.r_[x, random.random()], np.r_[t, 100]),
        "far": (np.r_[x, 1000], np.r_[t, 0]),
    }[damage]

    # The σ is judged on the undamaged rows, since no σ can undo a wild t in the fit itself.
    def error(sigma: float) -> float:
        return float(np.mean((nwplot.fit(x, t, sigma, degree=degree).mean(x) - curve(x)) ** 2))

    best = min(map(error, np.geomspace(0.0005, 0.3, 45)))
    return [error(nwplot.fit(*given, rule, degree=degree).sigma) / best for rule in rules]


def main() -> None:
    logging.disable()
    print(
        f"{'median (worst) of':24}{REPEATS} samples: degree 0 auto, cv; degree 1 auto, cv; target"
    )
    for name, case in CASES.items():
        cells = []
        for degree in (0, 1):
            ratios = np.array([error_ratios(case, degree, seed) for seed in range(REPEATS)])
            cells += [f"{np.median(r):6.2f} ({r.max():5.1f})" for r in ratios.T]
        print(f"{name:24}", *cells, f"{case[0]:5}", flush=True)


if __name__ == "__main__":
    main()
