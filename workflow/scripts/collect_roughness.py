from noisefit.pipeline.job import running

with running() as job:
    datasets = job.settings["datasets"]
    job.save(
        estimates=job.load_together("estimates", dataset=datasets),
        over_time=job.load_together("over_time", dataset=datasets),
    )
