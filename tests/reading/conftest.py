import pytest

from nwplot.io import source, table
from nwplot.io.dialect import Dialect
from nwplot.io.samples import read_samples


@pytest.fixture(params=["by records", "by pandas"])
def either_way(request, monkeypatch):
    """Small files normally never reach pandas, nor a second block. Here they do both."""
    if request.param == "by pandas":
        monkeypatch.setattr(table, "QUICK_BYTES", 0)
        monkeypatch.setattr(table, "HEAD_BYTES", 1500)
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
    def read_groups(content, sep=None, decimal=None, encoding=None, date_format=None, **columns):
        dialect = Dialect(sep, decimal, encoding, date_format)
        return read_samples(save(content), dialect=dialect, **columns)

    return read_groups


@pytest.fixture
def read(read_groups):
    def read(content, **options):
        (sample,) = read_groups(content, **options)
        return sample

    return read
