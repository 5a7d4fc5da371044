"""Every model on the same real series, splits and scores."""
