from noisefit.pipeline.job import running
from noisefit.studies.samplers import eigenvalue_decay, eigenvalues

with running() as job:
    spectra = eigenvalues(**job.settings)
    job.save(spectra=spectra, decay=eigenvalue_decay(spectra))
