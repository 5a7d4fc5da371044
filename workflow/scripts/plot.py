from importlib import import_module

from noisefit.pipeline.job import running
from noisefit.reporting.style import house_style, save_figure

with running() as job, house_style():
    draw = import_module(f"noisefit.reporting.figures.{job.settings['module']}").draw
    inputs = {name: job.load(name) for name, _ in job.input.items()}
    save_figure(draw(**inputs, **job.settings["options"]), *job.output)
