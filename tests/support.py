"""Where the tests find their files."""

from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
SAMPLE_DATA = ROOT / "sample_data"
INPUTS = ROOT / "tests" / "data" / "inputs"
REFERENCE = ROOT / "tests" / "data" / "reference"


def outside_data(name):
    """A GPL data set, which cannot ship with the project; the test skips without it."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside the checkout")
    return path


def columns(path):
    """A clean CSV as a record array, read without the product's reader."""
    return np.genfromtxt(path, delimiter=",", names=True, deletechars="")
