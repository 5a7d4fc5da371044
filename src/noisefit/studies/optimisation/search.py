"""Every model as the surrogate in Bayesian optimisation of two functions with many minima."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.seeds import derive_seed
from noisefit.evaluation.failures import Failure, mean_unless_failed
from noisefit.evaluation.optimisation import FIRST_POINTS, minimise
from noisefit.evaluation.pieces import WHOLE, Share, Tables, batches, work_through
from noisefit.evaluation.uncertainty import mean_interval, paired_difference
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.dbpt_comparison import (
    BASELINES,
    OPTUNA,
    PUBLISHED,
    RANDOM,
    by_repeat,
    lead_over_baselines,
    summarise,
    too_few,
)
from noisefit.surrogates.base import Surrogate
from noisefit.surrogates.observations import Observations

CANDIDATES, PUBLISHED_EVALUATIONS = 200, 35
RUNS = ["dataset", "model", "repeat", "evaluation", "x", "value", "regret", "failure"]


def schwefel(x: Floats) -> Floats:
    return 418.9829 - x * np.sin(np.sqrt(np.abs(x)))


def rastrigin(x: Floats) -> Floats:
    return 10 + x**2 - 10 * np.cos(2 * np.pi * x)


OBJECTIVES = {"Schwefel": (schwefel, 500.0), "Rastrigin": (rastrigin, 5.12)}


def optimise(
    models: Mapping[str, Surrogate],
    random_search: bool,
    evaluations: int,
    repeats: int,
    paths: int,
    seed: int,
    batch: int = 10,
    share: Share = WHOLE,
    checkpoint: Checkpoint = NO_CHECKPOINT,
    optuna: bool = False,
) -> pd.DataFrame:
    """Each evaluation of each run. The regret is the best value so far less the grid's minimum.

    A model with no spread expects no improvement, and is left out. A run that ends in a
    `failure` has no values.
    """
    cases = [(name, repeat) for name in OBJECTIVES for repeat in range(repeats)]
    objectives = [_on_the_grid(name) for name, _ in cases]
    seeds = [derive_seed(seed, "optimisation", *case) for case in cases]
    suited = {key: m for key, m in models.items() if m.gives_spread and m.suits(objectives[0])}

    def piece(key: str, some: range) -> Tables:
        part = slice(some.start, some.stop)
        runs = minimise(suited.get(key), objectives[part], seeds[part], evaluations, paths)
        if key == OPTUNA:
            runs = list(map(by_optuna, objectives[part], runs, seeds[part]))
        tables = [
            _run_table(objective, run, evaluations).assign(dataset=name, model=key, repeat=repeat)
            for (name, repeat), objective, run in zip(
                cases[part], objectives[part], runs, strict=True
            )
        ]
        return {"runs": pd.concat(tables)}

    pieces = [
        (key, some) for key in [*suited, *[OPTUNA] * optuna] for some in batches(len(cases), batch)
    ]
    pieces += [(RANDOM, range(len(cases)))] if random_search else []
    return work_through(pieces, piece, {"runs": RUNS}, share, checkpoint)["runs"]


def by_optuna(objective: Observations, random_run: Any, seed: int) -> Integers:
    """The candidates that Optuna's GPSampler evaluates, from the same start as `random_run`.

    It is free to repeat a candidate, which counts as an evaluation.
    """
    import optuna  # with PyTorch, this takes seconds, and the study's tables need neither

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        sampler = optuna.samplers.GPSampler(
            seed=seed % 2**32, n_startup_trials=FIRST_POINTS, deterministic_objective=True
        )
    study, values = optuna.create_study(sampler=sampler), objective.values[:, 0]
    for candidate in random_run[:FIRST_POINTS]:
        study.enqueue_trial({"x": int(candidate)})
    study.optimize(
        lambda trial: values[trial.suggest_int("x", 0, len(values) - 1)], len(random_run)
    )
    return np.array([trial.params["x"] for trial in study.trials])


def _run_table(objective: Observations, run: Integers | Failure, evaluations: int) -> pd.DataFrame:
    table = pd.DataFrame({"evaluation": np.arange(1, evaluations + 1)})
    if isinstance(run, Failure):
        return table.assign(failure=run.cause)
    values = objective.values[run, 0]
    regret = np.minimum.accumulate(values) - objective.values.min()
    return table.assign(x=objective.axes[0][run], value=values, regret=regret)


def convergence_curves(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs.groupby(["dataset", "model", "evaluation"], sort=False)["regret"]
    rows = [(*names, *mean_interval(regrets)) for names, regrets in groups]
    return pd.DataFrame(rows, columns=["dataset", "model", "evaluation", "regret", "low", "high"])


def summarise_runs(runs: pd.DataFrame) -> pd.DataFrame:
    return summarise(_run_scores(runs), ["mean_regret", "last_regret", "solved"])


def optimisation_evidence(runs: pd.DataFrame, caveat: str) -> pd.DataFrame:
    scores, found = _run_scores(runs), {}
    regret = {d: by_repeat(scores[scores["dataset"] == d], "mean_regret") for d in OBJECTIVES}
    for name, table in regret.items():
        found[f"dbpt_pointwise_{name.lower()}"] = lead_over_baselines(table, PUBLISHED, BASELINES)
    # As shares of random search's regret, the two functions can be averaged.
    shares = [table / table[RANDOM].mean() for table in regret.values()]
    both = pd.concat(shares).groupby(level=0).agg(mean_unless_failed)
    for model in ("gp", "markov", "cnp", "sde_matching"):
        found[f"{model}_optimises_worse"] = paired_difference(both[model], both[PUBLISHED])
    found["dkl_rastrigin"] = paired_difference(
        regret["Rastrigin"]["gp"], regret["Rastrigin"]["dkl"]
    )
    short = runs["evaluation"].max() != PUBLISHED_EVALUATIONS
    budget = f"the DBPT paper allows {PUBLISHED_EVALUATIONS} evaluations" if short else ""
    return evidence_table(found, caveat or budget or too_few(runs["repeat"].nunique()))


def _run_scores(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean regret is the height of a run's curve after its random start."""
    guided = runs[runs["evaluation"] > FIRST_POINTS]
    each = guided.groupby(["dataset", "model", "repeat"], sort=False)
    scores = each.agg(
        mean_regret=("regret", "mean"), last_regret=("regret", "last"), failure=("failure", "last")
    ).reset_index()
    last = scores["last_regret"]
    return scores.assign(solved=(last == 0).astype(float).where(last.notna()))


def _on_the_grid(name: str) -> Observations:
    function, reach = OBJECTIVES[name]
    x = np.linspace(-reach, reach, CANDIDATES)
    return Observations.series(function(x).round(9), x)  # so that Rastrigin's two lowest tie
