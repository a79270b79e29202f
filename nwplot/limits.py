"""The stated limits on input, and the one way of refusing what is past them."""

from typing import NamedTuple

from nwplot.errors import NwplotError


class Limit(NamedTuple):
    most: int
    wording: str

    def check(self, amount: float, subject: str) -> None:
        """Refuse `amount` if it is past the limit; `subject` says whose amount it is."""
        if amount > self.most:
            raise NwplotError(f"{subject} is past the limit of {self.wording}")


INPUT_BYTES = Limit(8 << 30, "8 GiB of unpacked input")
WORKBOOK_BYTES = Limit(1 << 30, "1 GiB of unpacked workbook")
SHEET_CELLS = Limit(20_000_000, "20 million cells, empty ones included")
LINE_BYTES = Limit(1 << 20, "1 MiB a line")
COLUMNS = Limit(10_000, "10,000 columns")
PREDICTORS = Limit(20, "20 predictors")
FEATURES = Limit(30, "30 features")  # as many as scikit-learn's own checks give an estimator
SIGMAS = Limit(24, "24 sigma values")
GROUPS = Limit(50, "50 groups")
LAZY_LABELS = Limit(100_000, "100,000 labels in a lazy frame")
OBSERVATIONS = Limit(10**15, "10¹⁵ observations")
POINTS = Limit(10_000_000, "10 million evaluation points")
PIXELS = Limit(100_000_000, "100 megapixels")
