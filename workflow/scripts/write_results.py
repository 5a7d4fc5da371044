from pathlib import Path

import yaml

from noisefit.files import write_text
from noisefit.pipeline.departures import departures, studies_left_out
from noisefit.pipeline.job import running
from noisefit.pipeline.locations import REPORT_SOURCES
from noisefit.pipeline.provenance import describe_datasets, provenance
from noisefit.reporting.digest import markdown_digest
from noisefit.reporting.document import Run

with running() as job:
    folder, config = Path(job.input.claims).parent, yaml.safe_load(job.settings["config"])
    datasets = describe_datasets(folder, config)
    record = provenance(folder, list(job.input), datasets)
    run = Run(folder, list(job.input), config, datasets, job.settings["captions"], record)
    page = markdown_digest(run, REPORT_SOURCES, departures(config), studies_left_out(config))
    write_text(page, job.output.page)
