"""One file for each command. They import numpy and matplotlib only when they run."""
