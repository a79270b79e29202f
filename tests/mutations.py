"""Break formulas on purpose, and see that tests fail: `python tests/mutations.py [WORD]`.

Each breakage is made in a temporary copy. WORD keeps only those whose file's name holds it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ROOT

ACCURACY, RULES = "test_accuracy.py", "test_bandwidth_rules.py"
DOMAINS, PROPERTIES = "test_counts_cycles_breaks.py", "test_textbook_properties.py"
ADAPTIVE, AUTO = "test_adaptive.py", "test_auto_rule.py"
CONFIDENCE, DISTRIBUTION = "test_confidence.py", "test_distribution.py"
LAZY = "../api/test_lazy_polars.py"

# A file of nwplot/stats → its (right text, wrong text, file of tests/stats, pytest's -k).
BREAKAGES = {
    "local.py": [
        ("ratio * (3 - 2 * ratio)", "ratio", ACCURACY, "fades"),
        ("2 * self._cross - fitted", "self._cross - fitted", PROPERTIES, "polynomial"),
        ("inverse[:p, :p] -=", "inverse[:p, :p] +=", PROPERTIES, "polynomial"),
        ("joint - of[a] * of[b]", "joint", PROPERTIES, "polynomial"),
        ("moved[..., i] -=", "moved[..., i] +=", PROPERTIES, "polynomial"),
        ("np.minimum(1, spans / self.sigma / 4)", "1", ACCURACY, "huge"),
        ("domain.image_reach(sigma[0])", "0", DOMAINS, "all_its_images"),
    ],
    "pooling.py": [
        ("from_middle[:-1]) / 2", "from_middle[:-1]) * 1e30", ADAPTIVE, "stray_row"),
        ("cloud.domain.gradings.along(axis)", "None", LAZY, "agrees"),
        ("_MOST_REFINEMENT = 6.0", "_MOST_REFINEMENT = 1.0", ADAPTIVE, "towns"),
        ("_SHARP_BEND = 0.08", "_SHARP_BEND = 8", ADAPTIVE, "fine_waves"),
    ],
    "grading.py": [("/ self.step + OFF_CENTRE", "/ self.step", LAZY, "agrees")],
    "sums/pyramid.py": [
        ("_ORDER = 14", "_ORDER = 5", ADAPTIVE, "ladder"),
        ("_SHARE = 1e-11", "_SHARE = 1e-2", ADAPTIVE, "ladder"),
    ],
    "sums/neighbours.py": [("z * (z / 2 + to", "z * (z + to", ACCURACY, "match_r")],
    "sums/lattice.py": [("(CELL * distance)", "(2.001 * distance)", ACCURACY, "slope and uniform")],
    "sums/terms.py": [("* 1e-7 <= variance\n", "* 0 <= variance + 1\n", ACCURACY, "quiet")],
    "sums/products.py": [("+= np.log(cloud", "-= np.log(cloud", ACCURACY, "several and 3-3000")],
    "sums/domain.py": [
        ('self.fold(x), "right")', 'self.fold(x), "left")', DOMAINS, "sees"),
        ("_WIDEST_SIGMA = 1.1", "_WIDEST_SIGMA = 0.5", DOMAINS, "sees"),
    ],
    "sums/cloud.py": [("np.average(weights, weights=counts)", "weights.mean()", DOMAINS, "counts")],
    "leave_one_out.py": [
        ("self.scatter * stretch**2", "self.scatter * stretch", RULES, "tied_rows"),
        ("w * w / repeats", "w * w", DOMAINS, "counts"),
        ("cloud.row_weights > total[label] / 4", "total[label] < 0", RULES, "unequal"),
        ("(16, 1024) if", "(0.2, 4) if", RULES, "freedom"),
    ],
    "thinning.py": [
        ("PCG64(0)", "PCG64(1)", RULES, "release"),
        ("8 if degree == 2 else 4", "4", RULES, "asymptotic"),
    ],
    "select/criteria.py": [("penalty = rows", "penalty = 3 * rows", RULES, "aicc_minimises")],
    "select/minimise.py": [("tilt / (2 * bend)", "tilt / (-2 * bend)", RULES, "np and nile")],
    "select/search.py": [
        ("sigma * narrowing(share, active.sum(), degree)", "sigma", RULES, "asymptotic"),
        ("narrowing(share, np.sum(lengths < 1), degree)", "1", RULES, "asymptotic and full"),
        ("not resolution.hides_detail()", "True", RULES, "finer"),
        ("taken / np.clip(expected, 1e-300, 1)", "taken", RULES, "stretches"),
        ("_MARGIN = 4.0", "_MARGIN = 0.0", RULES, "quiet_rows"),
        ("offset += coarse(joint) - score(joint)", "offset += 1e9", RULES, "finer"),
    ],
    "select/likelihood.py": [
        (" * narrowing(len(some) / cloud.size, 1)", "", RULES, "sigma_t_shrinks"),
        ("len(self._some) / self.cloud.size,", "1,", RULES, "asymptotic and density"),
        ("t.gap / 2 if tied", "t.gap / 20 if tied", RULES, "survives"),
    ],
    "distribution/binned.py": [
        ("b[:, None] * z**n", "b[:, None] * z", ACCURACY, "quantiles and uniform"),
        ("stray_t - rise[:, strays]", "stray_t + rise[:, strays]", ACCURACY, "tail"),
    ],
    "distribution/mixture.py": [
        ("self.weights * (1 - share)", "self.weights * share", ACCURACY, "narrow"),
        ("centres <= 70 * self.sd", "centres <= 36 * self.sd", ACCURACY, "narrow"),
    ],
    "textbook.py": [("np.hypot(self.sigma_t,", "np.add(self.sigma_t,", ACCURACY, "match_r")],
    "select/auto.py": [("optimism = 2 *", "optimism = 0.5 *", AUTO, "best_fixed")],
    "adaptive/risk.py": [
        ("penalty * h * serial", "3 * penalty * h * serial", ADAPTIVE, "literal"),
        ("self.share**2 *", "self.share *", ADAPTIVE, "literal or many_cells or best_fixed"),
    ],
    "adaptive/curve_blend.py": [("_PER_SKEW = 0.7", "_PER_SKEW = 0", CONFIDENCE, "skewed")],
    "adaptive/surface_blend.py": [
        ("+= spanning *", "+= 0 *", CONFIDENCE, "bend"),
        ("_PLAIN_MISFIT = 1.5", "_PLAIN_MISFIT = 1e9", ADAPTIVE, "one_line"),
    ],
    "noise/outliers.py": [
        ("usual[usual > 0] if usual.any() else usual", "usual", ADAPTIVE, "rare")
    ],
    "adaptive/ladder.py": [("_SHARPENING = 0.6", "_SHARPENING = 0.3", ADAPTIVE, "literal")],
    "adaptive/blend.py": [
        ("return sd**2,", "return 4 * sd**2,", CONFIDENCE, "cover"),
        ("_UNLIKE_RISK * np.minimum", "0 * np.minimum", ADAPTIVE, "alike"),
    ],
    "noise/cell_noise.py": [
        ("(self.cells.independent + self.shared)", "self.cells.independent", AUTO, "rows_share"),
        ("self.variance * unheeded", "self.variance", ADAPTIVE, "skewed_noise"),
        ("squares += QUIETEST *", "squares += 0 *", ADAPTIVE, "long_runs"),
    ],
    "adaptive/stretch.py": [
        ("replace(serial, spectrum=INDEPENDENT.spectrum)", "INDEPENDENT", ADAPTIVE, "hundred"),
        ("1 / spread / (1 + noise.shared)", "1 / spread", ADAPTIVE, "exact_zeros or long_runs"),
    ],
    "noise/differences.py": [("self._factors**2,", "2 * self._factors**2,", CONFIDENCE, "widen")],
    "noise/serial.py": [
        ("(1 - rho**2) / (1 - 2 *", "(1 - rho**2) / (1 + 2 *", CONFIDENCE, "serial")
    ],
    "bands/estimate.py": [
        ("cdf(-thousandths / 1000)", "cdf(-thousandths / 500)", CONFIDENCE, "tube"),
        ("square / 4))", "square / 2))", CONFIDENCE, "wilson"),
        ("1e-300)) ** 4", "1e-300)) ** 2", CONFIDENCE, "welch"),
    ],
    "bands/confidence.py": [("sqrt(variance * inflation)", "sqrt(variance)", CONFIDENCE, "serial")],
    "distribution/adaptive.py": [
        ("1 + min(shortfall, 1)", "1", DISTRIBUTION, "error_of_the_curve"),
        ("[1 - event, event]", "[event, 1 - event]", DISTRIBUTION, "two_values"),
    ],
    "distribution/shape.py": [
        ("np.cosh(y / _KNEE)", "np.cosh(y)", DISTRIBUTION, "one_distribution")
    ],
    "distribution/link.py": [("self.low + odds", "odds", DISTRIBUTION, "one_distribution")],
    "bounds.py": [("_MANY_SHARE = 0.02", "_MANY_SHARE = 0.2", DISTRIBUTION, "test_bounds")],
}


def status(folder: Path, tests: str, keywords: str) -> int:
    command = [sys.executable, "-m", "pytest", "-xq", f"tests/stats/{tests}", "-k", keywords]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode


def main(word: str = "") -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Python could take a breakage's cached bytecode for the mended file's.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    faults, sound = 0, set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("nwplot", "tests", "benchmarks", "sample_data"):
            shutil.copytree(ROOT / part, folder / part)
        shutil.copy(ROOT / "pyproject.toml", folder)
        for file in (file for file in BREAKAGES if word in file):
            path = folder / "nwplot" / "stats" / file
            source = path.read_text(encoding="utf-8")
            for right, wrong, *tests in BREAKAGES[file]:
                if source.count(right) != 1:
                    verdict = f"occurs {source.count(right)} times"
                elif tuple(tests) not in sound and status(folder, *tests):
                    verdict = "its tests fail unbroken"
                else:
                    sound.add(tuple(tests))
                    path.write_text(source.replace(right, wrong), encoding="utf-8")
                    verdict = "caught" if status(folder, *tests) == 1 else "SURVIVED"
                    path.write_text(source, encoding="utf-8")
                faults += verdict != "caught"
                print(f"{file}: {right.strip()}: {verdict}", flush=True)
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
