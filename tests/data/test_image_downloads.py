import gzip
import hashlib
import io
import pickle
import struct
import tarfile
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from noisefit.core.errors import InputError
from noisefit.data.downloads import DownloadError
from noisefit.data.image_downloads import SOURCES, Archive, download_images
from noisefit.data.images import read_images

RANDOM = np.random.default_rng(0)
DIGITS = RANDOM.integers(0, 256, (5, 28, 28), dtype=np.uint8)
PHOTOS = RANDOM.integers(0, 256, (12, 32, 32, 3), dtype=np.uint8)
FIRST, CIFAR = "train-images-idx3-ubyte.gz", "cifar-10-python.tar.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        server, data = self.server, self.server.files.get(self.path[1:])
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.resumes else 0
        if server.errors or data is None or (start and start >= len(data)):
            self.send_error(server.errors.pop() if server.errors else 416 if data else 404)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        server.sent += len(data[start:][: server.cut_at])
        self.wfile.write(data[start:][: server.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A server on loopback, which takes the place of every real address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.cut_at = {}, [], None
        server.errors, server.resumes, server.sent, server.pauses = [], True, 0, []
        monkeypatch.setattr(time, "sleep", server.pauses.append)
        server.url = f"http://127.0.0.1:{server.server_port}/"
        for name, source in SOURCES.items():
            monkeypatch.setitem(SOURCES, name, replace(source, mirrors=(server.url,)))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def md5(data):
    return hashlib.md5(data).hexdigest()


def publish(server, name, contents):
    """Serve `contents` under the real names, with checksums of the kinds the real ones have."""
    archives = []
    for real, content in zip(SOURCES[name].archives, contents, strict=True):
        packed = server.files[real.name] = gzip.compress(content)
        archives.append(Archive(real.name, md5(packed), real.unpacked_md5 and md5(content)))
    SOURCES[name] = replace(SOURCES[name], archives=tuple(archives))


def idx_files():
    arrays = DIGITS[:3], np.uint8([7, 8, 9]), DIGITS[3:], np.uint8([1, 2])
    return [struct.pack(f">{a.ndim + 1}I", 0x800 + a.ndim, *a.shape) + a.tobytes() for a in arrays]


def cifar_archive(meta=None):
    members = {"batches.meta": meta or {b"label_names": [b"plane", b"car"]}}
    names = ["test_batch", *(f"data_batch_{number}" for number in range(5, 0, -1))]
    for name, pair in zip(names, PHOTOS.reshape(6, 2, 32, 32, 3)[::-1], strict=True):
        planes = np.concatenate([pair[..., colour].reshape(2, -1) for colour in range(3)], axis=1)
        members[name] = {
            b"data": planes.copy("F" if name == "test_batch" else "C"),
            b"labels": [1, 0],
        }
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            data = pickle.dumps(content, protocol=3)
            member = tarfile.TarInfo(f"cifar-10-batches-py/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def files_in(folder):
    return [path.name for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["mnist", "fashion-mnist"])
def test_digits_keep_their_split_and_are_fetched_once(server, tmp_path, name):
    publish(server, name, idx_files())
    download_images(name, tmp_path, base_url=server.url.rstrip("/"))
    images = download_images(name, tmp_path)
    assert_array_equal(images.images[..., 0], DIGITS)
    assert images.labels.tolist() == [7, 8, 9, 1, 2]
    assert images.is_test.tolist() == [False, False, False, True, True]
    assert len(server.requests) == 4


def test_cifar(server, tmp_path):
    publish(server, "cifar10", [cifar_archive()])
    images = download_images("cifar10", tmp_path)
    assert_array_equal(images.images, PHOTOS)
    assert (images.labels.tolist(), images.class_names) == ([1, 0] * 6, ("plane", "car"))
    assert np.flatnonzero(images.is_test).tolist() == [10, 11]


def test_a_pickle_may_hold_only_data_even_with_the_right_checksum(server, tmp_path):
    publish(server, "cifar10", [cifar_archive(meta={b"label_names": print})])
    with pytest.raises(InputError, match=r"builtins\.print"):
        download_images("cifar10", tmp_path)


def test_a_copy_compressed_anew_is_accepted(server, tmp_path):
    publish(server, "fashion-mnist", idx_files())
    server.files[FIRST] = gzip.compress(idx_files()[0], compresslevel=0)
    assert len(download_images("fashion-mnist", tmp_path)) == 5


def test_a_damaged_cache_is_fetched_again_from_the_next_mirror(server, tmp_path):
    publish(server, "mnist", idx_files())
    download_images("mnist", tmp_path)
    (tmp_path / "mnist" / FIRST).write_bytes(b"damaged")
    SOURCES["mnist"] = replace(SOURCES["mnist"], mirrors=(server.url + "gone/", server.url))
    assert_array_equal(download_images("mnist", tmp_path).images[..., 0], DIGITS)
    assert server.requests[4:] == [f"/gone/{FIRST}", f"/{FIRST}"]


@pytest.mark.parametrize(
    ("served", "cut_at", "cause"),
    [
        (None, None, "HTTP status 404"),
        (b"", None, "checksum"),
        (b"<html>Log in</html>", None, "checksum"),
        (gzip.compress(b"other images", mtime=0), None, "checksum"),
        (b"x" * 100, 10, "checksum"),
    ],
)
def test_a_failure_keeps_nothing_and_shows_the_way_out(server, tmp_path, served, cut_at, cause):
    publish(server, "fashion-mnist", idx_files())
    server.files[FIRST], server.cut_at = served, cut_at
    with pytest.raises(DownloadError, match=cause) as error:
        download_images("fashion-mnist", tmp_path, dataset="clothes")
    assert '"clothes"' in str(error.value)
    assert "datasets: {clothes: {path: folder-of-the-four-archives}}" in str(error.value)
    assert files_in(tmp_path) == []


def test_a_line_that_keeps_dropping_gets_each_byte_once(server, tmp_path):
    publish(server, "cifar10", [cifar_archive()])
    server.cut_at = 3000
    assert_array_equal(download_images("cifar10", tmp_path).images, PHOTOS)
    assert len(server.requests) > 10
    assert server.sent == len(server.files[CIFAR])
    assert files_in(tmp_path) == [CIFAR]


def test_a_busy_server_is_asked_again_ever_more_slowly(server, tmp_path):
    publish(server, "cifar10", [cifar_archive()])
    server.errors = [503, 429, 503]
    assert len(download_images("cifar10", tmp_path)) == 12
    assert server.pauses == [1, 2, 4]


def test_it_gives_up_without_progress_and_the_next_run_resumes(server, tmp_path):
    publish(server, "cifar10", [cifar_archive()])
    server.resumes, server.cut_at = False, 3000
    with pytest.raises(DownloadError, match="the line dropped"):
        download_images("cifar10", tmp_path)
    assert files_in(tmp_path) == [f"{CIFAR}.part"]
    server.resumes, server.cut_at, server.sent = True, None, 0
    assert_array_equal(download_images("cifar10", tmp_path).images, PHOTOS)
    assert server.sent == len(server.files[CIFAR]) - 3000


@pytest.mark.parametrize("size", [100, 10**6])
def test_a_beginning_of_another_file_is_dropped(server, tmp_path, size):
    publish(server, "cifar10", [cifar_archive()])
    (tmp_path / "cifar10").mkdir()
    (tmp_path / "cifar10" / f"{CIFAR}.part").write_bytes(b"x" * size)
    assert_array_equal(download_images("cifar10", tmp_path).images, PHOTOS)


@pytest.mark.parametrize("packed", [True, False])
def test_the_publishers_four_files_are_a_local_path(tmp_path, packed):
    for archive, content in zip(SOURCES["mnist"].archives, idx_files(), strict=True):
        file = tmp_path / (archive.name if packed else archive.name.removesuffix(".gz"))
        file.write_bytes(gzip.compress(content) if packed else content)
    images = read_images(tmp_path)
    assert_array_equal(images.images[..., 0], DIGITS)
    assert images.is_test.sum() == 2
    with pytest.raises(InputError, match="Give the folder"):
        read_images(file)
    file.unlink()
    with pytest.raises(InputError, match="lacks t10k-labels"):
        read_images(tmp_path)


def test_the_publishers_cifar_archive_is_a_local_path(tmp_path):
    (tmp_path / CIFAR).write_bytes(whole := gzip.compress(cifar_archive()))
    assert_array_equal(read_images(tmp_path / CIFAR).images, PHOTOS)
    (tmp_path / CIFAR).write_bytes(whole[:9000])
    with pytest.raises(InputError, match="may be cut short"):
        read_images(tmp_path / CIFAR)


def test_an_unknown_set(tmp_path):
    with pytest.raises(InputError, match="cifar10"):
        download_images("imagenet", tmp_path)


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_local_folder_as_mirror_is_sent_to_path(tmp_path, scheme):
    with pytest.raises(InputError, match="local copy as `path`"):
        download_images("mnist", tmp_path, base_url=f"{scheme}{tmp_path}")
