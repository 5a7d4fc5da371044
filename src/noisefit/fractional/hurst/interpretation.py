"""An estimate of H in plain words."""

from noisefit.fractional.hurst.estimate import HurstEstimate

KIND_WORDS = {
    "noise": "noise (values about a fixed level)",
    "path": "a path (H describes its changes)",
    "prices": "prices (H describes the changes of their logarithm)",
}


def interpret(found: HurstEstimate) -> str:
    is_noise = found.kind == "noise"
    if found.low > 0.5 and is_noise:
        return "The series is persistent: high values tend to follow high values."
    if found.low > 0.5:
        return "The series is smoother than a random walk: its moves tend to continue."
    if found.high < 0.5 and is_noise:
        return "The series is anti-persistent: low values tend to follow high values."
    if found.high < 0.5:
        return "The series is rougher than a random walk: its moves tend to reverse."
    if is_noise:
        return "The series is not distinguishable from white noise, the steps of a random walk."
    return "The series is not distinguishable from a random walk."
