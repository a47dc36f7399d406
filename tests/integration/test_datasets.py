import hashlib
import io
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import scipy.io

from pca import datasets

PIXELS = np.random.default_rng(0).random((6, 256))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body[: self.server.truncate_at])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback server that stands in for every URL, so that no test reaches a real host."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body, server.truncate_at = [], 404, b"", None
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(datasets, "_BASE_URLS", dict.fromkeys(datasets._BASE_URLS, url))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def cache(server, tmp_path, monkeypatch):
    """An empty cache, with the server offering a small USPS.mat whose checksum is known."""
    file = io.BytesIO()
    scipy.io.savemat(file, {"A": PIXELS, "L": [0, 0, 0, 1, 1, 1]})
    server.status, server.body = 200, file.getvalue()
    digest = hashlib.sha256(server.body).hexdigest()
    monkeypatch.setattr(datasets, "_read_checksums", lambda directory: {"USPS.mat": digest})
    monkeypatch.setenv("PCA_DATA", str(tmp_path))
    return tmp_path / "usps"


def test_digits_are_bundled():
    digits = datasets.digits()
    assert digits.data.shape == (1797, 64)
    assert (digits.data.min(), digits.data.max()) == (0, 16)
    assert digits.labels[:10].tolist() == list(range(10))


def test_download_repeated_call_uses_cache(server, cache):
    for _ in range(2):
        np.testing.assert_array_equal(datasets.usps().data, PIXELS)
    assert server.requests == ["/USPS.mat"]


def test_download_wrong_checksum_raises_and_keeps_nothing(server, cache):
    server.body += b"\0"
    with pytest.raises(OSError, match="wrong checksum"):
        datasets.usps()
    assert not list(cache.glob("*"))


def test_download_interrupted_keeps_nothing_and_can_be_retried(server, cache):
    server.truncate_at = 1000
    with pytest.raises(OSError, match=r"Could not fetch USPS\.mat"):
        datasets.usps()
    assert not list(cache.glob("*"))
    server.truncate_at = None
    np.testing.assert_array_equal(datasets.usps().data, PIXELS)


def test_cache_file_with_wrong_checksum_is_kept(server, cache):
    cache.mkdir()
    (cache / "USPS.mat").write_bytes(server.body[:100])
    with pytest.raises(OSError, match=r"wrong checksum.* left unchanged"):
        datasets.usps()
    assert ((cache / "USPS.mat").read_bytes(), server.requests) == (server.body[:100], [])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o077, 0o600)])
def test_download_file_mode_follows_umask(cache, umask, mode):
    previous_umask = os.umask(umask)
    try:
        datasets.usps()
    finally:
        os.umask(previous_umask)
    assert (cache / "USPS.mat").stat().st_mode & 0o777 == mode


def test_download_offline_error_names_url_and_path(server, cache):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match="Download http://127") as error:
        datasets.usps()
    assert f"save it as {cache / 'USPS.mat'}" in str(error.value)


@pytest.mark.parametrize(
    ("load", "directory", "shape"),
    [(datasets.usps, "usps", (3000, 256)), (datasets.faces, "imm", (120, 146))],
)
def test_cache_complete_is_only_read(load, directory, shape, server, data_file):
    path = data_file(directory)
    modified_time = path.stat().st_mtime_ns
    assert load().data.shape == shape
    assert (server.requests, path.stat().st_mtime_ns) == ([], modified_time)
