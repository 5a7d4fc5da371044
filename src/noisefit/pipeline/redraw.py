"""Figures and the report from a run's stored results, in one process and without Snakemake.

Only the rules that draw are within its reach, so it cannot train, download or delete a result.
"""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from noisefit.core.errors import InputError
from noisefit.core.files import sha256, write_text
from noisefit.core.progress import progress
from noisefit.data.stored import load_json
from noisefit.pipeline.catalogue import check_names
from noisefit.pipeline.config import config_as_yaml, load_config
from noisefit.pipeline.job import Job, JobFailed
from noisefit.pipeline.locations import WORKFLOW_ROOT
from noisefit.pipeline.plan import Plan, whole_plan
from noisefit.pipeline.published import CONTENTS, unpack
from noisefit.pipeline.records import Named, Recipe, flat
from noisefit.pipeline.stored_runs import StoredRun, is_of_this_version


@dataclass
class Redrawn:
    """The rules that ran, or would run, and a sentence for each thing that was left out."""

    rules: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def redraw(
    run: str | Path,
    figures: Sequence[str] = (),
    *,
    studies: Sequence[str] | None = None,
    dry_run: bool = False,
) -> Redrawn:
    """Draw these figures of a run, or all that are out of date and the report.

    `run` is a name in results/, or the path of such a folder.
    """
    named = Path("results", run)
    folder = named if named.is_dir() or not Path(run).is_dir() else Path(run)
    _require_config(folder)
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 - results/ may be a link
    if folder.parent.name != "results":
        raise InputError(f"A run must lie in a folder called results. Move {folder} into one.")
    with chdir(folder.parents[1]):
        unpack(folder)
        settings = {"studies": list(studies)} if studies else {}
        file = Path("results", folder.name, "config.yaml")
        plan = whole_plan(load_config(settings, [file], folder_file=False))
        check_names([f"plot_{name}" for name in figures], list(plan.rules))
        drawing = _Drawing(plan, dry_run)
        if figures:
            drawing.draw_figures(figures)
        else:
            drawing.write_report(is_whole=not studies)
        return drawing.done


def _require_config(folder: Path) -> None:
    if (folder / "config.yaml").is_file():
        return
    file = folder / "provenance.json"
    if not file.is_file() or "config" not in (provenance := load_json(file)):
        raise InputError(f"{folder} holds no finished run: it has no config.yaml.")
    write_text(config_as_yaml(provenance["config"]), folder / "config.yaml")


class _Drawing:
    def __init__(self, plan: Plan, dry_run: bool) -> None:
        self._plan, self._dry_run, self.done = plan, dry_run, Redrawn()
        self._stored = StoredRun(plan)
        earlier = [r for r in self._stored.computed if not is_of_this_version(r)]
        self._versions = sorted({record["versions"]["noisefit"] for record in earlier})
        # Such tables may lack a column. With this version's own, a failure is a fault.
        self._may_differ = bool(earlier) or not self._stored.computed

    def _job(self, rule: str) -> Recipe:
        return self._plan.rules[rule].recipe({})

    def draw_figures(self, names: Sequence[str]) -> None:
        jobs = [self._job(f"plot_{name}") for name in names]
        inputs = flat(job.inputs for job in jobs)
        self._stored.refuse_changes(inputs)
        if absent := _absent(inputs):
            raise InputError(f"The stored run lacks {', '.join(absent)}.")
        for job in jobs:
            self._run(job)

    def write_report(self, is_whole: bool) -> None:
        plan, folder = self._plan, self._stored.folder
        figures = {name: self._job(f"plot_{name}") for name in plan.figures}
        claims, report = self._job("judge_claims"), self._job("write_report")
        results = [*flat(job.inputs for job in figures.values()), *claims.inputs]
        self._stored.refuse_changes([*results, *plan.report_sources()])
        # Other evidence may measure something else under the same id, so its verdicts stand.
        if not self._may_differ and not _absent(claims.inputs):
            self._update(claims)
        elif absent := _absent(claims.outputs):
            raise InputError(f"The stored run lacks {absent[0]}.")
        missing = {
            name: why
            for name in progress(list(figures), "Drawing")
            if (why := self._draw_or_leave(name, figures[name]))
        }
        self._keep_earlier_report(report)
        if is_whole and (refreshed := self._earlier_text(report)):
            self._update(refreshed)
        else:
            self._write_text(report, missing, is_whole)
        if shutil.which("pdflatex"):
            pdf = self._job("compile_report")
            present = [file for file in pdf.input["figures"] if Path(file).exists()]
            self._update(replace(pdf, input=Named(pdf.input | {"figures": present})))
        if not self._dry_run:
            self.done.notes.append(f"The report is {(folder / 'report.html').absolute()}")

    def _write_text(self, report: Recipe, missing: dict[str, str], is_whole: bool) -> None:
        has_gaps = bool(missing or self._may_differ or _absent(self._plan.report_sources()))
        if has_gaps:
            report = self._with_gaps(report, missing)
        with TemporaryDirectory() as scratch:
            if has_gaps or not is_whole:  # The run's own file stays as it was written.
                elsewhere = {"config": f"{scratch}/config.yaml"}
                report = replace(report, output=Named(report.output | elsewhere))
            self._update(report)
        if has_gaps and not self._dry_run:
            lines = report.log.read_text("utf-8").splitlines()
            self.done.notes += dict.fromkeys(line for line in lines if "is left out" in line)

    def _earlier_text(self, report: Recipe) -> Recipe | None:
        """The job that sets the figures in another version's report, if that still holds."""
        written = self._stored.records.get(report.output["config"], {})
        if "versions" not in written or is_of_this_version(written):
            return None
        version, own = written["versions"]["noisefit"], report.outputs
        kept = {kind: _kept(report.output[kind], version) for kind in ("html", "tex")}
        if _absent([*kept.values()]) or any(map(is_of_this_version, self._stored.computed)):
            return None
        for file, checksum in written["checksums"].items():
            counts = file == report.output["config"] or not (file in own or file.endswith(".svg"))
            if counts and Path(file).exists() and sha256(file) != checksum:
                return None
        figures = [file for file in report.input["figures"] if Path(file).exists()]
        script = WORKFLOW_ROOT / report.script.partition(":")[0]
        return replace(
            report,
            input=Named(kept | {"figures": figures}),
            output=Named({kind: report.output[kind] for kind in kept}),
            params=self._plan.job(script, "refresh_report", {"version": version})({}),
            script=report.script.replace(":write_report", ":refresh_report"),
        )

    def _draw_or_leave(self, name: str, job: Recipe) -> str | None:
        """Why the report cannot have this figure, if it cannot."""
        if absent := _absent(job.inputs):
            why = f"the run lacks {Path(absent[0]).relative_to(self._stored.folder)}"
            if (self._stored.folder / CONTENTS.name).exists():
                why = "it needs data that are not published"
        else:
            try:
                self._update(job)
                return None
            except JobFailed as failure:
                if not self._may_differ:
                    raise
                why = f"the run's tables lack what it needs ({failure.cause})"
        is_drawn = not _absent(job.outputs)
        fate = "stays as it is" if is_drawn else "is left out"
        self.done.notes.append(f"The figure {name} {fate}: {why}.")
        return None if is_drawn else why

    def _with_gaps(self, report: Recipe, missing: dict[str, str]) -> Recipe:
        params = json.loads(report.params)
        params["settings"]["gaps"] = {
            "figures": missing,
            "studies": {name: figure.study for name, figure in self._plan.figures.items()},
            "versions": self._versions,
        }
        present = {
            name: files if isinstance(files, str) else [f for f in files if Path(f).exists()]
            for name, files in report.input.items()
        }
        return replace(report, params=json.dumps(params), input=Named(present))

    def _keep_earlier_report(self, report: Recipe) -> None:
        """Its text is that of the version that computed the numbers."""
        record = self._stored.record(report)
        if self._dry_run or "versions" not in record or is_of_this_version(record):
            return
        version, page = record["versions"]["noisefit"], report.output["html"]
        # Its record goes on saying which settings and results the text is about.
        file = (self._stored.folder / "records" / record["log"]).with_suffix(".json")
        for original in (Path(page), Path(report.output["tex"]), file):
            if original.exists() and not original.stem.endswith(version):
                shutil.copy2(original, _kept(original, version))
        if Path(page).exists():
            self.done.notes.append(f"The earlier report is kept as {_kept(page, version)}.")

    def _update(self, job: Recipe) -> None:
        sums = self._stored.record(job).get("checksums", {})
        # In a dry run, what came before has not been drawn.
        follows = self._dry_run and self.done.rules and not job.rule.startswith("plot_")
        is_current = self._stored.is_current(job) and not _absent(job.outputs) and not follows
        if not is_current or any(sha256(file) != sums.get(file) for file in job.inputs):
            self._run(job)

    def _run(self, job: Recipe) -> None:
        if not self._dry_run:
            Job(job).run()
            # It timed an earlier drawing, and Snakemake would take its age for the result's.
            Path(self._plan.rules[job.rule].benchmark).unlink(missing_ok=True)
        self.done.rules.append(job.rule)


def _kept(file: str | Path, version: str) -> str:
    return Path(file).with_stem(f"{Path(file).stem}-{version}").as_posix()


def _absent(files: Sequence[str]) -> list[str]:
    return [file for file in files if not Path(file).exists()]
