"""Measure the projector through a running tbgo, beside numpy, scikit-learn and umap-learn.

    projections.py TBGO

Exits with 1 if a target is missed.
"""

import base64
import contextlib
import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness
from umap import UMAP

Matrix = NDArray[np.float32]
Call = Callable[..., Any]
T = TypeVar("T")


def clusters(rows: int) -> Matrix:
    """Twenty Gaussian clusters in 128 dimensions."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(20, 128))
    return (centres[rng.integers(20, size=rows)] + rng.normal(size=(rows, 128))).astype(np.float32)


@contextlib.contextmanager
def serve(binary: str, tensors: dict[str, Matrix]) -> Iterator[Call]:
    with tempfile.TemporaryDirectory() as home:
        logdir = Path(home, "logs")
        logdir.mkdir()
        config = ""
        for name, tensor in tensors.items():
            tensor.tofile(logdir / name)
            config += (
                f'embeddings {{ tensor_name: "{name}" tensor_path: "{name}" tensor_shape: {list(tensor.shape)} }}\n'
            )
        (logdir / "projector_config.pbtxt").write_text(config)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        token = secrets.token_hex(16)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def call(method: str, /, **params: object) -> Any:
            request = urllib.request.Request(
                f"http://127.0.0.1:{port}/api/call/{method}",
                json.dumps({"run": ".", **params}).encode(),
                {"Authorization": f"token {token}", "Content-Type": "application/json"},
            )
            with direct.open(request) as answer:
                return json.load(answer)

        env = {**os.environ, "TBGO_TOKEN": token, "XDG_CACHE_HOME": home, "XDG_STATE_HOME": home}
        command = [binary, "--logdir", str(logdir), "--host", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as server:
            try:
                for _ in range(200):
                    with contextlib.suppress(urllib.error.URLError):
                        call("board.state", loaded=True)
                        break
                    time.sleep(0.05)
                yield call
            finally:
                server.terminate()


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def positions(answer: dict[str, str]) -> Matrix:
    return np.frombuffer(base64.b64decode(answer["positions"]), np.float32).reshape(-1, 3)


def layout(call: Call, name: str, method: str) -> Matrix:
    settings = {
        "dims": 2,
        "metric": "euclidean",
        "sample": 10_000,
        "perplexity": 30,
        "neighbours": 15,
        "minDistance": 0.1,
    }
    job = call("projector.start", id=name, method=method, **settings)["id"]
    while not (frame := call("projector.frame", job=job))["finished"]:
        pass
    return positions(frame)[:, :2]


def measure(call: Call, large: Matrix, medium: Matrix, digits: Matrix) -> Iterator[tuple[str, bool]]:
    pca, seconds = timed(lambda: call("projector.pca", id="large", components=[0, 1, 2]))
    yield f"PCA of 100,000 x 128, reading the file included: {seconds:.2f} s (target 2 s)", seconds < 2

    centred = large - large.mean(axis=0, dtype=np.float64)
    exact = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-4:-1]
    found = positions(pca)
    error = np.abs(found * np.sign((found * exact).sum(axis=0)) - exact).max() / np.abs(exact).max()
    yield f"PCA against numpy, up to sign: largest relative error {error:.1e}", error < 1e-4

    def neighbours() -> object:
        return call("projector.neighbours", id="large", point=7, count=100, metric="cosine")

    seconds = statistics.median(timed(neighbours)[1] for _ in range(21))
    yield f"100 neighbours among 100,000: {1000 * seconds:.0f} ms (target 100 ms)", seconds < 0.1

    references = {"tsne": TSNE(random_state=0, n_jobs=-1), "umap": UMAP(random_state=0, n_jobs=1)}
    for method, reference in references.items():
        ours = trustworthiness(digits, layout(call, "digits", method))
        theirs = trustworthiness(digits, reference.fit_transform(digits))
        yield f"{method} trustworthiness on digits: {ours:.4f}, reference {theirs:.4f}", ours > theirs - 0.02

    ours = timed(lambda: layout(call, "medium", "tsne"))[1]
    theirs = timed(lambda: references["tsne"].fit_transform(medium))[1]
    yield f"t-SNE of 10,000 x 128: {ours:.1f} s, scikit-learn {theirs:.1f} s", ours <= theirs
    yield f"UMAP of 10,000 x 128: {timed(lambda: layout(call, 'medium', 'umap'))[1]:.1f} s", True


def main(binary: str) -> int:
    tensors = {"large": clusters(100_000), "medium": clusters(10_000), "digits": load_digits().data.astype(np.float32)}
    missed = False
    with serve(binary, tensors) as call:
        for line, met in measure(call, **tensors):
            print(f"{line}{'' if met else '  MISSED'}  [load {os.getloadavg()[0]:.1f}]", flush=True)
            missed = missed or not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
