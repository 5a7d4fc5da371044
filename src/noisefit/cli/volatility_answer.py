"""The work of `noisefit volatility`, and its answer in words, JSON and files."""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from noisefit.cli.options import open_input, read_input, row_options
from noisefit.cli.output import Answer, many_answers, output_paths, refuse_for_many, written
from noisefit.core.answers import Section
from noisefit.core.checks import whole_number
from noisefit.core.errors import InputError
from noisefit.core.wording import listed, quoted
from noisefit.data.groups import for_each
from noisefit.data.reader import DataFile
from noisefit.data.reading.account import Reading
from noisefit.data.stored import save_json, save_table
from noisefit.heston.posterior import NotConvergedError
from noisefit.heston.priors import EQUITY_INDEX, Prior, Ranges, resolve_prior
from noisefit.volatility.backtest import Backtest
from noisefit.volatility.columns import close_of, is_adjusted_close, is_realized, parse_weights
from noisefit.volatility.fit import VolatilityFit, fit_volatility
from noisefit.volatility.forecast import LEVELS, checked_levels, scenario_count
from noisefit.volatility.heston_fit import HestonFit, fit_heston_to, heston_steps
from noisefit.volatility.market import Market
from noisefit.volatility.models.registry import HESTON_MODEL
from noisefit.volatility.report import RiskReport

_TABLES: tuple[str, ...] = ("volatility", "forecast", "positions", "backtest", "backtest_horizon")
_TABLES += ("parameters", "variance", "draws")
_FILES = ("volatility.json", "volatility.png", *(f"{name}.csv" for name in _TABLES))


def answer(options: argparse.Namespace) -> Answer:
    paths = output_paths(options.out, _FILES, options.file) if options.out else {}
    scenario_count(options.days, None)  # Refuses a bad horizon before the work.
    levels = checked_levels(options.level or LEVELS)
    weights = parse_weights(",".join(options.weights)) if options.weights else None
    file = open_input(options)
    roles: list[str] = []
    if weights:
        reading, weights = _read_portfolio(options, file, weights)
    else:
        reading, roles = _read(options, file)
    has_prior = options.prior or options.range
    fitted = partial(
        _fit,
        roles=roles,
        kind=options.kind,
        units=options.units,
        weights=weights,
        # A prior on Heston's parameters would be ignored by any other forecast.
        model=options.model or (HESTON_MODEL if has_prior else None),
        drift=options.drift,
        periods_per_year=options.periods_per_year,
        outliers=options.outliers,
        prior=_prior(options),
        seed=whole_number("seed", options.seed, least=0),
    )
    if not weights and (reading.by or (reading.is_many and not roles)):
        refuse_for_many(options, "flow", "method")
        row = partial(VolatilityFit.row, days=options.days, levels=levels, side=options.side)
        answers = for_each(reading.table, fitted, row=row, together=bool(roles))
        return many_answers(options, reading, answers, paths, "volatility")

    fit = fitted(reading.wide())
    report = fit.report(
        options.days, levels=levels, side=options.side, backtest=not options.no_backtest
    )
    heston = _heston(options, fit.market)
    result = report.summary() | {"file": reading.summary()}
    if heston:
        own, theirs = result["diagnostics"], heston.summary()
        cautions = list(dict.fromkeys(own["cautions"] + theirs["diagnostics"]["cautions"]))
        result["diagnostics"] = own | theirs["diagnostics"] | {"cautions": cautions}
        result["parameters"] = theirs["parameters"]
    if paths:
        _write(paths, result, report, heston)
    if options.json:
        return result
    return [
        Section("How the file was read", reading.describe()),
        *report.sections(),
        *(heston.posterior_sections() if heston else []),
        written(paths),
    ]


def _read(options: argparse.Namespace, file: DataFile) -> tuple[Reading, list[str]]:
    """With the role of each column, if there are bars or realised variance beside the values."""
    asked, measures = options.column or [], [name for name in file.names if is_realized(name)]
    realized = options.realized or (measures[0] if measures else None)
    if realized and not (realized.isdigit() or file.find(realized)):
        names = listed(file.names, show=quoted)
        raise InputError(f"`realized` is {quoted(realized)}, which is none of {names}.")
    if len(asked) > 1:
        refuse_for_many(options, "realized")
        return read_input(options, file=file), []
    bar = file.ohlc() if options.kind in (None, "prices") else None
    if bar and not asked:
        asked = [next(filter(is_adjusted_close, file.names), bar["close"])]
    if realized and not asked:
        others = file.value_columns(**row_options(options))
        asked = [name for name in others if name != (file.find(realized) or realized)]
        if len(asked) != 1:
            return read_input(options, None if asked else [realized], file), []
    reading = read_input(options, asked, file)
    name = reading.table.columns[0]
    if realized and name != (file.find(realized) or realized):
        return read_input(options, [name, realized], file), ["value", "realized"]
    if bar and not options.no_ranges and (name == bar["close"] or is_adjusted_close(name)):
        roles = {header: role for role, header in bar.items()}
        roles.setdefault(name, "adj close")
        return read_input(options, list(roles), file), list(roles.values())
    return reading, []


def _read_portfolio(
    options: argparse.Namespace, file: DataFile, weights: dict[str, float]
) -> tuple[Reading, dict[str, float]]:
    """The assets are columns of a wide table, or the labels of a long one."""
    if options.realized:
        raise InputError("`realized` is for one asset, and cannot go with `weights`.")
    by_header = {
        file.find(name) or close_of(file.names, name) or "": share
        for name, share in weights.items()
    }
    if all(by_header) and len(by_header) == len(weights) and not (options.by or options.column):
        return read_input(options, list(by_header), file), by_header
    labels = filter(None, map(file.find, ("ticker", "symbol", "asset", "stock", "name")))
    if not options.by and (label := next(labels, None)):
        options.by = [label]
    if not options.by:
        return read_input(options, file=file, every=True), weights
    close = next(filter(is_adjusted_close, file.names), file.find("close"))
    return read_input(options, options.column or ([close] if close else None), file), weights


def _fit(data: Any, roles: list[str], **options: Any) -> VolatilityFit:
    if "realized" in roles:
        options["realized"] = data.columns[1]
    elif roles:  # Headers in other words, such as "Close/Last", take the usual ones.
        pairs = zip(data.columns, roles, strict=True)
        data = data.rename(columns={a: b for a, b in pairs if a.lower() != b})
    return fit_volatility(data, **options)


def _prior(options: argparse.Namespace) -> str | Prior | Ranges:
    ranges = {name: (low, high) for name, low, high in options.range}
    if not ranges:
        return options.prior or "scaled"
    return EQUITY_INDEX.with_ranges(ranges) if options.prior == "equity-index" else ranges


def _heston(options: argparse.Namespace, market: Market) -> HestonFit | None:
    """Heston's posterior, if it is asked for, or if JSON or files of one price must hold it."""
    asked = options.method or options.flow or options.prior or options.range
    one_price = market.kind == "prices" and not (market.roles.weights or options.model)
    if not (asked or (one_price and (options.json or options.out))):
        return None
    if market.kind == "variance":
        raise InputError("Heston's posterior needs prices or returns, and these are variances.")
    fitted = partial(fit_heston_to, market, options.method or "grid", _prior(options), options.seed)
    if asked:
        return fitted(flow=_flow(options, market)) if options.flow else fitted()
    with suppress(NotConvergedError):  # The forecast stands, and `parameters` are then its own.
        return fitted(ess=100, paths=512 if options.out else 1)  # Only variance.csv needs paths.
    return None


def _flow(options: argparse.Namespace, market: Market) -> Any:
    if options.method != "npe":
        raise InputError("`flow` needs `method` npe.")
    if options.flow.suffix != ".safetensors":
        raise InputError(f"`flow` must end in .safetensors, and {options.flow} does not.")
    from noisefit.heston.npe.training import train_flow
    from noisefit.storage.flows import load_flow, save_flow

    if not options.flow.exists():
        steps = heston_steps(market)
        prior = resolve_prior(_prior(options), steps.returns, steps.dt)
        observed = int(pd.notna(steps.returns).sum())
        save_flow(train_flow(prior, observed, steps.dt, seed=options.seed), options.flow)
    return load_flow(options.flow)


def _write(
    paths: dict[str, Path], result: dict[str, Any], report: RiskReport, heston: HestonFit | None
) -> None:
    """All is made before anything is written, so that a failure keeps the earlier files."""
    from noisefit.reporting.plot import plot
    from noisefit.reporting.style import house_style, save_figure

    fit, figure = report.fit, plot(report)
    posterior = heston or fit
    variance = heston.variance if heston else fit.volatility**2
    tests = [test.forecasts for test in report.backtests.values() if isinstance(test, Backtest)]
    # A table without rows is written too, so that no earlier run's is left beside these.
    tables = {
        "parameters.csv": posterior.parameters.reset_index(),
        "variance.csv": variance.rename_axis("time").reset_index(),
        "draws.csv": posterior.draws,
        "forecast.csv": report.table.reset_index(),
        "backtest.csv": next(iter(tests), pd.DataFrame(columns=["time"])),
        "volatility.csv": fit.volatility.rename_axis("time").reset_index(),
    }
    if len(tests) > 1:
        tables["backtest_horizon.csv"] = tests[1]
    if fit.market.roles.weights:
        tables["positions.csv"] = report.positions.reset_index()
    with house_style():
        save_figure(figure, paths["volatility.png"])
    for name in [name for name in paths if name.endswith(".csv")]:
        if name in tables:
            save_table(tables[name], paths[name])
        else:
            paths.pop(name).unlink(missing_ok=True)
    save_json(result, paths["volatility.json"])
