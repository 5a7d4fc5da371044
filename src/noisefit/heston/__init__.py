"""The Heston model: its daily kernel, engines for the posterior, and forecasts."""
