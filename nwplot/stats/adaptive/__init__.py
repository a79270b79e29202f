"""The adaptive mean: a blend of kernel regressions whose width and degree follow the data."""
