"""Lazy frames of DuckDB, and of Dask on a local cluster. They need the extra `engines`."""

import dask.dataframe as dd
import duckdb
import pytest
from distributed import Client
from lazy_cases import CASES, check_agreement, check_refusals


@pytest.fixture(scope="module", params=["duckdb", "dask"])
def make_lazy(request):
    if request.param == "duckdb":
        yield duckdb.from_df
    else:
        with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
            yield lambda frame: dd.from_pandas(frame, npartitions=20)  # over 15 are shuffled


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_the_rows_in_memory(case, make_lazy):
    check_agreement(case, make_lazy)


def test_bad_rows_are_refused(make_lazy):
    check_refusals(make_lazy)
