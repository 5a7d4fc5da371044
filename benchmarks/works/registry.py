"""Every work, by the name that runs it alone. Each side imports its libraries when it starts."""

from benchmarks.works import gp, heston, hurst, latent_sde, sampling, volatility

WORKS = {
    "fgn": sampling.FGN,
    "mbm": sampling.MBM,
    "whittle": hurst.WHITTLE,
    "exact": hurst.EXACT,
    "rmse": hurst.RMSE,
    "sde": latent_sde.TRAINING_STEP,
    "filter": heston.FILTER,
    "posterior": heston.POSTERIOR,
    "stochvol": volatility.POSTERIOR,
    "gp": gp.FIT,
}
