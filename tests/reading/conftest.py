import shlex

import pytest
from samples_from_files import read_samples

from nwplot import errors
from nwplot.io import rows, source


@pytest.fixture(autouse=True)
def options_as_flags():
    def flag(option, *values):
        name = f"-{option}" if len(option) == 1 else f"--{option.replace('_', '-')}"
        return shlex.join([name, *map(str, values)])

    token = errors.spelling.set(flag)
    yield
    errors.spelling.reset(token)


@pytest.fixture(params=["in one block", "in many"])
def either_way(request, monkeypatch):
    """Small files normally never reach a second block. Here they do."""
    if request.param == "in many":
        monkeypatch.setattr(rows, "HEAD_BYTES", 1500)
        monkeypatch.setattr(rows, "TAIL_BYTES", 300)
        monkeypatch.setattr(source, "BLOCK_BYTES", 700)


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


@pytest.fixture
def read_groups(save, either_way):
    def read_groups(content, **options):
        return read_samples(save(content), **options)

    return read_groups


@pytest.fixture
def read(read_groups):
    def read(content, **options):
        (sample,) = read_groups(content, **options)
        return sample

    return read
