"""CPU time of `estimate_hurst` against length, on the first call at each length."""

import time

import numpy as np

from noisefit import estimate_hurst, fgn


def seconds(values: np.ndarray, method: str) -> float:
    started = time.process_time()
    estimate_hurst(values, method=method)
    return time.process_time() - started


def main() -> None:
    print(f"{'case':<22}{'100,000 (s)':>13}{'1,000,000 (s)':>15}{'ratio':>8}")
    for case, method, missing in (
        ("default", "bayes", 0),
        ("Whittle", "whittle", 0),
        ("default, 1% missing", "bayes", 0.01),
    ):
        times = []
        for n in (100_000, 1_000_000):
            noise = fgn(n, 0.7, seed=0)[0]
            noise[np.random.default_rng(0).random(n) < missing] = np.nan
            times.append(seconds(noise, method))
        print(f"{case:<22}{times[0]:>13.1f}{times[1]:>15.1f}{times[1] / times[0]:>8.1f}")


if __name__ == "__main__":
    main()
