"""`sbm cluster` in many dimensions: beside scanpy and EVoC, its map beside UMAP's, and at scale."""

import gzip
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from measure import Bench, heading, row

# Debian's dataset-fashion-mnist.
FASHION = Path("/usr/share/datasets/fashion-mnist")

Array = NDArray[Any]


def timed(peer: Callable[[Array], Array], points: Array) -> tuple[float, Array]:
    """The seconds of a second run. The first, on a part, is for compiling."""
    warnings.simplefilter("ignore")
    peer(points[:10_000])
    began = time.perf_counter()
    result = peer(points)
    return time.perf_counter() - began, result


def by_scanpy(points: Array) -> Array:
    import scanpy

    cells = scanpy.AnnData(points)
    scanpy.pp.neighbors(cells, use_rep="X")
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return np.asarray(cells.obs["leiden"].cat.codes)


def ours(bench: Bench, file: Path, truth: Array, repeats: int = 3) -> tuple[float, list[str]]:
    from sklearn.metrics import adjusted_rand_score

    cost = bench.run("cluster", file, "-o", bench.result, repeats=repeats)
    found = np.loadtxt(bench.result, dtype=np.int64, skiprows=1, usecols=1)
    scores = [f"{adjusted_rand_score(truth, found):.3f}", str(found.max() + 1)]
    return cost.seconds, [*scores, f"{cost.megabytes:.0f}"]


def fashion(bench: Bench) -> None:
    from evoc import EVoC
    from sklearn.decomposition import PCA
    from sklearn.metrics import adjusted_rand_score

    def read(kind: str, header: int) -> Array:
        files = (FASHION / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
        parts = (gzip.decompress(file.read_bytes())[header:] for file in files)
        return np.frombuffer(b"".join(parts), np.uint8)

    images, truth = read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)
    points = PCA(50, random_state=0).fit_transform(images.astype(np.float32) / 255)
    np.save(file := bench.work / "fashion.npy", points)
    heading("Fashion-MNIST, 50 components", "tool", "s", "ARI", "clusters", "times sbm's")
    own, scores = ours(bench, file, truth)
    row("sbm", f"{own:.2f}", *scores[:2], "")
    for name, peer in {"scanpy": by_scanpy, "EVoC": lambda rows: EVoC().fit_predict(rows)}.items():
        seconds, found = timed(peer, points)
        score = f"{adjusted_rand_score(truth, found):.3f}"
        row(name, f"{seconds:.2f}", score, found.max() + 1, f"{seconds / own:.1f}")


def maps(bench: Bench, file: Path) -> None:
    from sklearn.neighbors import KNeighborsClassifier
    from umap import UMAP

    truth = np.loadtxt(file.with_suffix(".labels"), dtype=str, usecols=1)
    own = bench.run("cluster", file, "-o", bench.result, "--map", drawn := bench.work / "map.npy")
    seconds, theirs = timed(lambda rows: UMAP().fit_transform(rows), np.load(file))
    right, others = (
        np.mean(KNeighborsClassifier(10).fit(places, truth).predict(None) == truth)
        for places in (np.load(drawn), theirs)
    )
    row(file.stem, f"{right:.3f}", f"{own.seconds:.2f}", f"{others:.3f}", f"{seconds:.2f}")


def scale(bench: Bench, count: int) -> None:
    """A hundred topics, which vary along 40 shared directions, and noise in all 384."""
    rng, file = np.random.default_rng(0), bench.work / "topics.npy"
    centres, truth = rng.normal(size=(100, 384)), rng.integers(100, size=count)
    shared = rng.normal(size=(40, 384)) / (2 * np.arange(1, 41)[:, None] ** 0.5)
    points = np.lib.format.open_memmap(file, "w+", np.float32, (count, 384))
    for start in range(0, count, 10_000):
        scatter = rng.normal(size=(10_000, 40)) @ shared + rng.normal(size=(10_000, 384)) / 2
        points[start : start + 10_000] = centres[truth[start : start + 10_000]] + scatter
    del points
    seconds, scores = ours(bench, file, truth, repeats=1)
    row(count, f"{seconds:.1f}", *scores, f"{file.stat().st_size / 2**20:.0f}")
    file.unlink()


def table(bench: Bench) -> None:
    # First, since a process that is forked from a large one starts with its peak of memory.
    heading("384 dimensions", "points", "s", "ARI", "clusters", "MB", "MB of input")
    for count in (100_000, 1_000_000):
        scale(bench, count)
    if FASHION.is_dir():
        fashion(bench)
    heading("Maps, by the vote of 10 neighbours", "set", "sbm", "s", "UMAP", "s")
    for file in sorted(bench.data.glob("vectors/*5k.npy")) if bench.data else []:
        maps(bench, file)
