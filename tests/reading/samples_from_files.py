"""A file's samples, as a fit would get them."""

from nwplot.api.prepare import Preparation, prepare
from nwplot.io.dialect import Dialect
from nwplot.io.read import read_columns


def read_samples(path, **options):
    dialect = {name: options.pop(name) for name in vars(Dialect()) if name in options}
    columns = read_columns(str(path), Dialect(**dialect), **options)
    return list(prepare(columns, Preparation()).values())
