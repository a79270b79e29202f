"""Clocks that the benchmarks share."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def best_cpu_time(job: Callable[[], object], budget: float = 1.0) -> tuple[float, object]:
    """The least CPU time of as many turns as fit in `budget` seconds, and the job's result."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 15:
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


class Process(NamedTuple):
    seconds: float
    megabytes: float


def run_process(command: Sequence[str], folder: str) -> Process:
    """Wall time and peak memory. Keep the caller small: a child starts from its parent's peak."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Process(time.perf_counter() - start, usage.ru_maxrss / 1024)
