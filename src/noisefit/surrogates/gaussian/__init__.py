"""Gaussian processes with an unknown mean, described by their semivariograms."""
