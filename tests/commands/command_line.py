"""Running nwplot in the tests: in this process, which is quick, or in its own."""

import csv
import io
import os
import shlex
import subprocess
import sys
from typing import NamedTuple

import numpy as np


class Result(NamedTuple):
    status: int
    stdout: bytes
    err: str

    @property
    def out(self):
        assert self.status == 0, self.err
        return self.stdout.decode()

    @property
    def header(self):
        return next(csv.reader(io.StringIO(self.out)))

    def texts(self, name):
        return [row[name] for row in csv.DictReader(io.StringIO(self.out))]

    def numbers(self, name):
        return np.array([float(text or "nan") for text in self.texts(name)])

    def assert_refused(self, *words):
        """Exit status 2, no results, and an error of one or two lines that holds `words`."""
        assert (self.status, self.stdout) == (2, b""), self.err
        error = self.err[self.err.index("nwplot: error: ") :]
        assert len(error.splitlines()) <= 2, error
        cause = error.removeprefix("nwplot: error: ").partition("\nSee `nwplot")[0]
        for word in words:
            assert word in cause, cause


def start(line, env=None, **settings):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "nwplot", *shlex.split(line)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | settings)


def finish(process, stdin=None):
    out, err = process.communicate(stdin, timeout=120)
    return Result(process.returncode, out or b"", (err or b"").decode())


def spawn(line, **settings):
    return finish(start(line, **settings))
