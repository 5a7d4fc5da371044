"""Estimators of the Hurst exponent, constant or varying in time."""
