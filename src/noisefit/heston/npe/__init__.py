"""Neural posterior estimation: summaries, a conditional flow, its training and its use."""
