"""Downloading MNIST, Fashion-MNIST and CIFAR-10, checked against their published checksums."""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from noisefit.core.errors import InputError
from noisefit.core.wording import listed, quoted
from noisefit.data.downloads import DownloadError, download_failed, fetch
from noisefit.data.image_archives import read_cifar10, read_idx_files
from noisefit.data.image_set import ImageSet

_LARGEST_UNPACKED = 2**26
_md5 = partial(hashlib.md5, usedforsecurity=False)


@dataclass(frozen=True)
class Archive:
    """A published file. `unpacked_md5` also admits a copy that was compressed anew."""

    name: str
    md5: str
    unpacked_md5: str | None = None


@dataclass(frozen=True)
class Source:
    mirrors: tuple[str, ...]
    archives: tuple[Archive, ...]
    read: Callable[..., ImageSet]  # Takes the archives' paths, in order.


# The publishers give MD5 only. Forging a second file for a given MD5 is still out of reach.
SOURCES = {
    "mnist": Source(
        (
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
        ),
        (
            Archive("train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
            Archive("train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"),
            Archive("t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
            Archive("t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"),
        ),
        read_idx_files,
    ),
    "fashion-mnist": Source(
        (
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
        ),
        (
            Archive(
                "train-images-idx3-ubyte.gz",
                "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
                "f4a8712d7a061bf5bd6d2ca38dc4d50a",
            ),
            Archive(
                "train-labels-idx1-ubyte.gz",
                "25c81989df183df01b3e8a0aad5dffbe",
                "9018921c3c673c538a1fc5bad174d6f9",
            ),
            Archive(
                "t10k-images-idx3-ubyte.gz",
                "bef4ecab320f06d8554ea6380940ec79",
                "8181f5470baa50b63fa0f6fddb340f0a",
            ),
            Archive(
                "t10k-labels-idx1-ubyte.gz",
                "bb300cfdad3c16e7a12a480ee83cd310",
                "15d484375f8d13e6eb1aabb0c3f46965",
            ),
        ),
        read_idx_files,
    ),
    "cifar10": Source(
        ("https://www.cs.toronto.edu/~kriz/",),
        (Archive("cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a"),),
        read_cifar10,
    ),
}


def download_images(
    name: str,
    cache_folder: str | Path,
    *,
    base_url: str | None = None,
    dataset: str | None = None,
) -> ImageSet:
    """The training images followed by the test images, which `is_test` marks.

    Archives are kept in `cache_folder/name` and fetched only if absent or damaged. `base_url`
    replaces the publisher's address. `dataset` is the id that a failure names (default `name`).
    """
    if name not in SOURCES:
        known = listed(list(SOURCES), show=quoted)
        raise InputError(f"{quoted(name)} is not among the image sets to download: {known}.")
    if base_url is not None and not base_url.lower().startswith(("http://", "https://")):
        raise InputError(
            f"The `mirror` {quoted(base_url)} does not start with http:// or https://. Give a "
            "local copy as `path`."
        )
    source = SOURCES[name]
    mirrors = source.mirrors if base_url is None else (base_url.rstrip("/") + "/",)
    paths = [Path(cache_folder, name, archive.name) for archive in source.archives]
    for archive, path in zip(source.archives, paths, strict=True):
        if path.is_file() and _is_genuine(path, archive):
            continue
        urls = [mirror + archive.name for mirror in mirrors]
        try:
            fetch(urls, path, partial(_is_genuine, archive=archive))
        except DownloadError as error:
            example = archive.name if len(paths) == 1 else "folder-of-the-four-archives"
            raise download_failed(dataset or name, str(error), example) from None
    return source.read(*paths)


def _is_genuine(path: Path, archive: Archive) -> bool:
    with path.open("rb") as packed:
        if hashlib.file_digest(packed, _md5).hexdigest() == archive.md5:
            return True
    if archive.unpacked_md5 is None:
        return False
    try:
        with gzip.open(path) as file:
            unpacked = file.read(_LARGEST_UNPACKED)
    except (OSError, EOFError, zlib.error):
        return False
    return _md5(unpacked).hexdigest() == archive.unpacked_md5
