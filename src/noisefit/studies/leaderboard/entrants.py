"""The ids that the leaderboard gives a meaning."""

REFERENCE = "bridge"  # a random walk beyond the last value
PRICE_PREFIX = "prices:"  # before a model of `price_paths`; no id in a config has a colon
