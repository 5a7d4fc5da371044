from pathlib import Path

from noisefit.pipeline.job import running
from noisefit.reporting.pdf import compile_pdf

with running() as job:
    compile_pdf(Path(job.input.tex), Path(job.output.pdf))
