"""Limits on size beside leidenalg and graspologic, and the cost of an update."""

import json
import random
import statistics
import time
from pathlib import Path

from measure import Bench, heading, row

LIMIT = 10
SEEDS = range(5)


def detect(bench: Bench, edges: Path, output: Path, *flags: str | Path) -> tuple[float, float]:
    """The median seconds of the search alone, and the modularity."""
    report, seconds = bench.work / "report.json", []
    for _ in SEEDS:
        bench.run("detect", edges, "-o", output, "--report", report, *flags, repeats=1)
        found = json.loads(report.read_text())
        phases = found["seconds"].items()
        seconds.append(sum(spent for phase, spent in phases if phase not in ("read", "write")))
    return statistics.median(seconds), found["modularity"]


def modularity(bench: Bench, file: Path) -> None:
    import igraph
    import leidenalg
    import pandas

    table = pandas.read_csv(file, sep="\t", keep_default_na=False)
    weights = "weight" if len(table.columns) > 2 else None
    graph = igraph.Graph.TupleList(table.itertuples(index=False), weights=weights is not None)
    graph.simplify(combine_edges="sum")
    kind = leidenalg.ModularityVertexPartition
    theirs = [
        leidenalg.find_partition(graph, kind, weights=weights, max_comm_size=LIMIT, seed=seed)
        for seed in SEEDS
    ]
    flags = ("--max-size", str(LIMIT), "--seed")
    ours = [detect(bench, file, bench.result, *flags, str(seed))[1] for seed in SEEDS]
    scores = [graph.modularity(found.membership, weights) for found in theirs]
    largest = max(max(found.sizes()) for found in theirs)
    row(file.name, *(f"{min(q):.3f} to {max(q):.3f}" for q in (ours, scores)), largest)


def speed(bench: Bench, edges: Path) -> None:
    import graspologic_native

    pairs = [(*line.split()[:2], 1.0) for line in edges.read_text().splitlines()]
    began = time.perf_counter()
    graspologic_native.hierarchical_leiden(pairs, max_cluster_size=LIMIT, seed=1)
    theirs = time.perf_counter() - began
    ours = bench.run("detect", edges, "-o", bench.result, "--max-size", str(LIMIT)).seconds
    row(edges.name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}")


def update(bench: Bench, edges: Path) -> None:
    pairs = [line.split()[:2] for line in edges.read_text().splitlines()]
    draw, nodes = random.Random(0), sorted({node for pair in pairs for node in pair})
    moved = (draw.sample(nodes, 2) if draw.random() < 0.01 else pair for pair in pairs)
    changed, old = bench.work / "changed.edges", bench.work / "old.tsv"
    changed.write_text("".join(sorted({" ".join(sorted(pair)) + "\n" for pair in moved})))
    for flags in ([], ["--levels"], ["--max-size", str(LIMIT)]):
        bench.run("detect", edges, "-o", old, *flags, repeats=1)
        fresh = detect(bench, changed, bench.result, *flags)[0]
        updated = detect(bench, changed, bench.result, *flags, "--init", old)[0]
        before, after = (
            dict(line.split("\t")[:2] for line in file.read_text().splitlines()[1:])
            for file in (old, bench.result)
        )
        kept = statistics.mean(before[node] == community for node, community in after.items())
        row(edges.name, " ".join(flags), f"{kept:.3f}", f"{updated / fresh:.2f}")


def table(bench: Bench) -> None:
    heading(f"Modularity at --max-size {LIMIT}", "graph", "sbm", "leidenalg", "its largest")
    for file in sorted(bench.data.glob("unlabelled/*.tsv.gz")) if bench.data else []:
        modularity(bench, file)
    heading(f"Seconds at --max-size {LIMIT}", "graph", "sbm", "graspologic", "times faster")
    for graph in bench.public("timing"):
        speed(bench, graph.edges)
    heading(
        "--init after 1% of the edges have moved", "graph", "flags", "kept", "of a fresh search"
    )
    for graph in bench.public("timing"):
        update(bench, graph.edges)
