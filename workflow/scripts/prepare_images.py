from noisefit.data.images import read_images, save_images
from noisefit.pipeline.job import running
from noisefit.pipeline.preparation import about_images

with running() as job:
    images = read_images(job.settings["dataset"].get("path") or job.input.download)
    save_images(images, job.output.data)
    job.save(about=about_images(images.images))
