"""Overlapping communities: accuracy by NetworKit's score, and cost beside a disjoint search."""

import csv
import json
import statistics
from pathlib import Path

from measure import Bench, Input, heading, row

HELD_OUT = ("fb_348", "human_corum")
GENERATED = {
    "affiliation, 10 groups": "affiliation --nodes 2000 -k 10",
    "affiliation, 150 groups": "affiliation --nodes 5000 -k 150",
    "LFR, 30% in two, 500,000 nodes": "lfr --nodes 500000 --overlap 0.3",
    "disjoint LFR": "lfr --nodes 20000 --mixing 0.5",
    "disjoint, 2 blocks": "planted --nodes 20000 --degree 4 --snr 1.6",
    "disjoint, 8 blocks": "planted --nodes 20000 -k 8 --degree 16 --snr 3",
    "noise": "planted --nodes 20000 --degree 10 --snr 0",
}


def by_networkit(found: Path, truth: Path) -> float:
    """The overlapping NMI of two files whose nodes are numbers."""
    import networkit

    rows = [line.split("\t") for line in found.read_text().splitlines()[1:]]
    nodes = 1 + max(int(cells[0]) for cells in rows)
    covers = []
    for table in (rows, [line.split() for line in truth.read_text().splitlines()]):
        pairs = [(int(cells[0]), int(cells[1])) for cells in table if cells[1]]
        cover = networkit.Cover(nodes)
        cover.setUpperBound(1 + max(group for _, group in pairs))
        for node, group in pairs:
            cover.addToSubset(group, node)
        covers.append(cover)
    distance = networkit.community.OverlappingNMIDistance()
    return 1 - float(distance.getDissimilarity(networkit.Graph(nodes), *covers))


def measured(bench: Bench, graph: Input) -> list[object]:
    """Leaves the overlapping result in `bench.result`."""
    report, repeats = bench.work / "report.json", 1 if "500,000" in graph.name else 5
    plain = bench.detect(graph, repeats=repeats)
    cost = bench.detect(graph, f"--overlapping --report {report}", repeats=repeats)
    found = json.loads(report.read_text())
    counts = found["communities"], found["overlapping"]
    costs = f"{cost.seconds:.2f}", f"{cost.seconds / plain.seconds:.1f}", f"{cost.megabytes:.0f}"
    return [graph.name, bench.score(graph, "onmi"), *counts, *costs]


def public(bench: Bench, folder: Path, columns: list[str]) -> None:
    with (folder / "peers.tsv").open() as file:
        peers = {cells["name"]: cells for cells in csv.DictReader(file, delimiter="\t")}
    heading("Public covers", *columns, "ONMI by NetworKit", "OSLOM", "BigCLAM, given k")
    real = {}
    for graph in bench.public(folder.name):
        truth, theirs = folder / f"{graph.name}.cover", peers[graph.name]
        cells = measured(bench, Input(graph.name, graph.edges, truth))
        score = by_networkit(bench.result, truth)
        row(*cells, f"{score:.3f}", theirs["oslom"], theirs["bigclam_k"])
        if not graph.name.startswith("lfr"):
            real[graph.name] = score
    held_out = statistics.mean(real[name] for name in HELD_OUT)
    print(f"\nReal graphs: {statistics.mean(real.values()):.4f}; {HELD_OUT}: {held_out:.3f}")


def table(bench: Bench) -> None:
    columns = ["graph", "ONMI", "groups", "overlapping nodes", "s", "times the disjoint run", "MB"]
    heading("Generated covers", *columns)
    for name, model in GENERATED.items():
        row(*measured(bench, bench.generated(name, model)))
    if bench.data:
        public(bench, bench.data / "overlap", columns)
