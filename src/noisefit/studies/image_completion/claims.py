"""Evidence on what DBPT's paper says of images."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from noisefit.evaluation.uncertainty import (
    UNMEASURED,
    Measured,
    exactly,
    mean_interval,
    paired_difference,
    proportion,
)
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.dbpt_comparison import (
    BASELINES,
    PUBLISHED,
    by_repeat,
    lead_over_baselines,
    linear_beside,
    too_few,
)

_FAIR_STEPS = 6000  # of DBPT on an image, which one core takes within the published minute
_PUBLISHED_SEEN = {"mnist": 100, "cifar": 500}
_PUBLISHED_SIDES = {"mnist": 28, "cifar": 32}
_BASELINES = [model for model in BASELINES if model != "sde_matching"]


def image_evidence(
    scores: pd.DataFrame,
    timing: pd.DataFrame,
    sevens: pd.DataFrame | None,
    places: Mapping[str, Mapping[str, Any]],
    longest_side: int,
    dbpt_steps: int | None,
    caveat: str,
) -> pd.DataFrame:
    """`places` has for "mnist" and "cifar" the `dataset` there, and whether it `is_the_texts`.

    `dbpt_steps` is None where DBPT has its default.
    """
    tables = []
    for name, place in places.items():
        rows = scores[scores["dataset"] == place["dataset"]]
        main, seen = rows[~rows["swept"]], _PUBLISHED_SEEN[name]
        reasons = [
            caveat,
            "" if place["is_the_texts"] else f"this run's images are not {name.upper()}",
            "" if longest_side >= _PUBLISHED_SIDES[name] else "the images were shrunk",
            "" if (main["seen"] == seen).all() else f"the DBPT paper sees {seen} pixels",
            too_few(main["repeat"].nunique()),
        ]
        seconds = timing[timing["dataset"] == place["dataset"]].set_index("model")["seconds"]
        dbpt, gp, linear = seconds.reindex([PUBLISHED, "gp", "linear"])
        psnr, ssim = (by_repeat(main, score, "linear") for score in ("psnr", "ssim"))
        found = _quality(main) | {"dbpt_more_pixels": _least_gain(rows)}
        found |= {"dbpt_time": exactly(dbpt), "gp_time": exactly(gp / dbpt)}
        beside = {
            f"dbpt_pointwise_psnr_{name}": linear_beside(psnr["linear"].mean(), " dB"),
            f"dbpt_ssim_{name}": linear_beside(ssim["linear"].mean()),
            f"dbpt_time_{name}": linear_beside(linear, " s"),
        }
        reason = next(filter(None, reasons), "")
        is_brief = dbpt_steps is not None and dbpt_steps < _FAIR_STEPS
        brief = f"DBPT took fewer than {_FAIR_STEPS:,} steps" if is_brief else ""
        named = {f"{claim}_{name}": measured for claim, measured in found.items()}
        dkl = {f"dkl_beats_gp_{name}": paired_difference(psnr["dkl"], psnr["gp"])}
        tables += [evidence_table(named, reason or brief, beside), evidence_table(dkl, reason)]
    return pd.concat([*tables, evidence_table(_nines(sevens), caveat)])


def _quality(scores: pd.DataFrame) -> dict[str, Measured]:
    psnr = by_repeat(scores, "psnr")
    return {
        "dbpt_pointwise_psnr": mean_interval(psnr[PUBLISHED]),
        "dbpt_ssim": mean_interval(by_repeat(scores, "ssim")[PUBLISHED]),
        "dbpt_best": lead_over_baselines(-psnr, PUBLISHED, _BASELINES),
        "dbpt_calibrated": mean_interval(by_repeat(scores, "cover95")[PUBLISHED]),
        "gp_fails": paired_difference(psnr[PUBLISHED], psnr["gp"]),
    }


def _least_gain(scores: pd.DataFrame) -> Measured:
    """DBPT's smallest gain in PSNR from one number of seen pixels to the next."""
    psnr = [by_repeat(rows, "psnr")[PUBLISHED] for _, rows in scores.groupby("seen")]
    gains = list(map(paired_difference, psnr[1:], psnr))
    # The place of a NaN, if any: no verdict.
    return gains[np.argmin([gain.value for gain in gains])] if gains else UNMEASURED


def _nines(sevens: pd.DataFrame | None) -> dict[str, Measured]:
    contexts = {"cnp_draws_nines": "100 pixels", "cnp_draws_nines_from_all": "all pixels"}
    if sevens is None:
        return dict.fromkeys(contexts, UNMEASURED)
    taught = sevens[sevens["teacher"] == "nines"].set_index("context")["nearer_nine"]
    return {claim: proportion(taught.loc[[context]]) for claim, context in contexts.items()}
