from noisefit.pipeline.job import running

with running() as job:
    datasets = job.settings["datasets"]
    job.save(
        parameters=job.load_together("parameters", dataset=datasets),
        scores=job.load_together("scores", dataset=datasets),
    )
