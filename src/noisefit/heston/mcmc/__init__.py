"""Gradient-based samplers of the parameters and the variance path together."""
