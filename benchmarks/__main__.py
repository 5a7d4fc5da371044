"""Time noisefit beside its peers. `make bench` installs them and runs this."""

import argparse
import json
import sys

from benchmarks.frame import ROOT
from benchmarks.measure import CLOCKS, measure
from benchmarks.pages import rewrite_measured
from benchmarks.report import record, tables
from benchmarks.works.registry import WORKS

RESULTS, PAGE = ROOT / "results" / "bench", ROOT / "docs" / "benchmarks.md"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("works", nargs="*", help=f"any of {', '.join(WORKS)}; by default all")
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="cpu suits a busy machine")
    parser.add_argument("--docs", action="store_true", help="rewrite docs/benchmarks.md")
    options = parser.parse_args()
    if unknown := set(options.works) - set(WORKS):
        parser.error(f"no such work: {', '.join(sorted(unknown))}. Choose from {', '.join(WORKS)}.")
    lacking = {name: what for name, work in WORKS.items() if (what := work.lacks())}
    for name in set(options.works) & set(lacking):
        parser.error(f"{name} needs {lacking[name]}.")
    for name in [] if options.works else lacking:
        print(f"{name} is left out, since it needs {lacking[name]}.", file=sys.stderr)
    names = options.works or [name for name in WORKS if name not in lacking]
    files = {name: RESULTS / f"{name}.json" for name in WORKS}
    absent = [name for name in WORKS if name not in [*names, *lacking] and not files[name].exists()]
    if options.docs and absent:
        parser.error(f"--docs needs every work, and these have not been run: {', '.join(absent)}.")

    command = f'make bench ARGS="{" ".join(sys.argv[1:])}"' if sys.argv[1:] else "make bench"
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name in names:
        found = record(WORKS[name], measure(name, options.clock), command, options.clock)
        files[name].write_text(json.dumps(found, indent=1))
    latest = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
    print(tables([latest[name] for name in names]))
    everything = tables(list(latest.values()))
    (RESULTS / "table.md").write_text(everything, "utf-8")
    if options.docs:
        rewrite_measured(PAGE, everything)


if __name__ == "__main__":
    main()
