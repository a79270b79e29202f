"""Where the tests find their files."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
SAMPLE_DATA = ROOT / "sample_data"
INPUTS = ROOT / "tests" / "data" / "inputs"
REFERENCE = ROOT / "tests" / "data" / "reference"


def columns(path):
    """A clean CSV as a record array, read without the product's reader."""
    return np.genfromtxt(path, delimiter=",", names=True, deletechars="")
