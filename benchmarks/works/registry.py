"""Every work, by the name that runs it alone. Each side imports its libraries when it starts."""

from benchmarks.works import gp, heston, hurst, latent_sde, sampling

WORKS = {
    "fgn": sampling.FGN,
    "mbm": sampling.MBM,
    "whittle": hurst.WHITTLE,
    "exact": hurst.EXACT,
    "rmse": hurst.RMSE,
    "sde": latent_sde.TRAINING_STEP,
    "filter": heston.FILTER,
    "posterior": heston.POSTERIOR,
    "gp": gp.FIT,
}
