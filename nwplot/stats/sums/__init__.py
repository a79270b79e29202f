"""Gaussian-weighted sums over the data: the one seam that carries all the speed."""
