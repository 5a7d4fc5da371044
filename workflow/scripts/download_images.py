from noisefit.data.image_downloads import download_images
from noisefit.data.images import save_images
from noisefit.pipeline.job import running

with running() as job:
    save_images(download_images(cache_folder="data/archives", **job.settings), job.output.data)
