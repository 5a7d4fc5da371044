from noisefit.data.images import save_images
from noisefit.data.packaged_images import PACKAGED_IMAGES
from noisefit.pipeline.job import running
from noisefit.pipeline.preparation import about_images

with running() as job:
    images = PACKAGED_IMAGES[job.settings["dataset"]["package"]]()
    save_images(images, job.output.data)
    job.save(about=about_images(images.images))
