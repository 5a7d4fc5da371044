"""Neural SDEs with fractional noise: the latent model and the score-based one."""
