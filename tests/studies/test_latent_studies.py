import numpy as np
import pandas as pd
import pytest

from noisefit.core.errors import DivergedError
from noisefit.pipeline.config import preset
from noisefit.studies.latent_sde import formulas, recovery
from noisefit.studies.latent_sde.cases import LABELS, cases_by_job
from noisefit.studies.latent_sde.scores import score_fits, summarise_sweeps, training_evidence
from noisefit.studies.stocks.fits import fit_stock
from noisefit.studies.stocks.scores import TICKERS, posterior_fits, score_stocks, stock_evidence

TINY = {"points": 61, "inducing": 5, "training": {"steps": 4, "samples": 4}, "seed": 0}
BUDGET = preset("paper")["stocks"]["training"]
PRICES = pd.Series(50 * np.exp(np.random.default_rng(0).normal(0, 0.01, 61).cumsum()))


def test_the_exact_solution_grows_as_the_wick_equation_says():
    paths = recovery.exact_paths("falling", 40, 20_000, seed=0)
    assert paths.mean(axis=0) == pytest.approx(np.exp(np.linspace(0, 1, 41)), rel=0.02)


def test_nothing_of_the_test_period_reaches_a_fit_or_an_earlier_forecast():
    changed = PRICES * np.where(PRICES.index > 48, 1.05 ** (PRICES.index - 48), 1)
    first, second = (fit_stock(prices, **TINY) for prices in (PRICES, changed))
    days, other = first.days, second.days
    assert days["failure"].isna().all()
    pd.testing.assert_frame_equal(first.training, second.training, check_exact=True)
    pd.testing.assert_frame_equal(days[~days["tested"]], other[~other["tested"]], rtol=1e-9)
    opening = days["time"] == 49
    assert days.loc[opening, "tested"].all()
    np.testing.assert_allclose(
        days.loc[opening, ["mean", "sd"]], other.loc[opening, ["mean", "sd"]]
    )
    assert (days.loc[opening, "nll"] != other.loc[opening, "nll"]).all()


def test_a_series_that_is_no_price_gives_failed_rows_and_no_verdict():
    days = fit_stock(PRICES - 50, **TINY).days
    assert score_stocks({"mine": days})["failure"].str.contains("positive").tolist() == [True] * 8
    assert (
        stock_evidence(posterior_fits({("mine", 0): days}), {"mine": ""}, BUDGET)["measured"]
        .isna()
        .all()
    )


def test_the_stock_claim_takes_the_better_rival_and_counts_only_the_seeds_luck():
    rows = [
        (key, repeat, method, fit)
        for shift, key in enumerate(sorted(TICKERS))
        for repeat in range(3)
        for method, fit in {"learnt-h": repeat - shift, "constant-h": 1.5, "brownian": 3}.items()
    ]
    fits = pd.DataFrame(rows, columns=["dataset", "repeat", "method", "fit_nll"])
    tickers = {key: key for key in TICKERS}
    found = stock_evidence(fits, tickers, BUDGET).iloc[0]
    assert (found["measured"], found["caveat"]) == (-2, "")
    assert found["high"] + 2 == pytest.approx(2.306 / 12**0.5, abs=1e-3)  # t with 8 degrees
    assert found["beside"] == "Against H = 1/2 alone it is -3.50 (-4.17 to -2.83)."
    assert "3,000 steps" in stock_evidence(fits, tickers, TINY["training"])["caveat"][0]


def test_the_two_solvers_train_alike():
    base = preset("smoke")["latent_sde"]["base"]
    table = recovery.compare_solvers("rising", base, {"steps": 3, "samples": 4}, seed=0)
    assert table["solver"].tolist() == ["torchsde", "fast"]
    assert table.loc[1, ["loss_gap", "hurst_gap"]].tolist() == pytest.approx([0, 0], abs=1e-4)


def test_theorem_1_is_checked_on_divergences_that_vanish_where_the_noise_is_exact(monkeypatch):
    monkeypatch.setattr(formulas, "_THEOREM_HURSTS", (0.5, 0.35))
    monkeypatch.setattr(formulas, "_THEOREM_INDUCING", (70,))
    brownian, rough = formulas.theorem_table().itertuples()
    assert (brownian.kl_noise, brownian.kl_solution, brownian.increments) == pytest.approx(
        (0, 0, 1)
    )
    assert rough.kl_noise > rough.kl_solution > 0.01


def test_a_fit_that_diverges_is_a_failed_row(monkeypatch):
    def diverge(*_, **__):
        raise DivergedError("Training diverged.")

    monkeypatch.setattr(recovery, "train_latent_sde", diverge)
    monkeypatch.setattr(recovery, "fit_neural_sde", diverge)
    settings = preset("smoke")["latent_sde"]
    cases = [case for job in cases_by_job(settings).values() for case in job]
    fits = score_fits(recovery.recover(cases, settings["training"], seed=0).curves)
    scores = summarise_sweeps(fits, settings)
    assert (scores["failed"] == scores["fits"] * (scores["method"] != "ratio")).all()
    assert training_evidence(fits, settings)["measured"].isna().all()


def test_each_claim_reads_its_own_sweep_from_first_to_last():
    settings = preset("paper")["latent_sde"]
    fits = pd.DataFrame([case for job in cases_by_job(settings).values() for case in job])[LABELS]
    fits = fits.assign(rmse=1 / fits["paths"], rmse_smooth=0.1, bias_rough=0.2)
    fits["log_likelihood"] = fits["points"] + fits["solver_steps"] / 10 + fits["inducing"] / 100
    fits = fits.assign(log_likelihood_rough=fits["solver_steps"], log_likelihood_smooth=0)
    both = pd.concat([fits.assign(method="authors"), fits.assign(method="ratio", rmse_smooth=0.4)])
    evidence = training_evidence(both, settings)
    assert evidence["measured"].tolist() == pytest.approx(
        [0.05, -0.95, -0.3, 0.2, 300, 30, 300, 0.5]
    )
    assert (evidence["caveat"] == "").all()
