from noisefit.pipeline.job import running
from noisefit.studies.leaderboard.advice import advise, with_calls
from noisefit.studies.leaderboard.splits import describe_series
from noisefit.studies.leaderboard.standings import by_series, costs, grouped, pairs, standings

with running() as job:
    settings = job.settings
    scores = grouped(job.load_together("scores"), settings["own"], settings["order"])
    series = dict(zip(settings["datasets"], job.load("series"), strict=True))
    used = describe_series(series, settings["readings"], settings["sizes"])
    table = standings(scores)
    job.save(
        standings=table,
        by_series=by_series(scores),
        pairs=pairs(scores),
        scores=scores.drop(columns=["is_prices", "seconds"]),
        timing=costs(scores),
        about={"series": used, "advice": with_calls(advise(table), settings["models"], used)},
    )
