"""One model of the noise, for the adaptive mean, `auto` and the confidence bands."""
