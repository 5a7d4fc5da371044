"""Fractional noise: covariances, samplers and Hurst estimators."""
