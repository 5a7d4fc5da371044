"""Scores, calibration and verdicts."""
