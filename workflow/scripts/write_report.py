from pathlib import Path

import yaml

from noisefit.files import write_text
from noisefit.pipeline.job import running
from noisefit.pipeline.locations import REPORT_SOURCES
from noisefit.pipeline.provenance import describe_datasets, provenance
from noisefit.reporting.document import Run
from noisefit.reporting.html import html_report
from noisefit.reporting.latex import latex_report

with running() as job:
    folder, config = Path(job.output.html).parent, yaml.safe_load(job.settings["config"])
    datasets = describe_datasets(folder, config)
    record = provenance(folder, list(job.input), datasets)
    run = Run(folder, list(job.input), config, datasets, job.settings["captions"], record)
    write_text(job.settings["config"], job.output.config)
    write_text(html_report(run, REPORT_SOURCES), job.output.html)
    write_text(latex_report(run, REPORT_SOURCES), job.output.tex)
    job.save(provenance=record)
