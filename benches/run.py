"""The tables of `cargo xtask bench`: sbm beside the peers, on the same files and cores, in turn."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import features
import hierarchy
import overlap
import vectors
from measure import SCRIPTS, Bench, Cost, Input, cost_of, heading, row

TWO_BLOCKS = "planted --nodes 1000000 --degree 4 --snr 1.6"
EIGHT_BLOCKS = "planted --nodes 1000000 --degree 16 --snr 3 -k 8"
LFR = "lfr --nodes 500000 --degree 20 --mixing 0.5 --max-size 200"
COLUMNS = ("input", "flags", "sbm, s", "MB", "score", "peer", "s", "MB", "score", "times faster")


def compare(
    bench: Bench, graph: Input, key: str, rivals: list[str], *flags: str, k: int = 0
) -> None:
    """One row for each set of flags and each rival."""
    theirs: list[tuple[str, Cost, str]] = []
    for rival in rivals:
        theirs.append((rival, bench.peer(rival, graph, k), bench.score(graph, key)))
    for line in flags:
        ours = bench.detect(graph, line)
        own = f"{ours.seconds:.3f}", f"{ours.megabytes:.0f}", bench.score(graph, key)
        for rival, cost, score in theirs:
            other = rival, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", score
            row(
                graph.name,
                f"`{line}`" if line else "",
                *own,
                *other,
                f"{cost.seconds / ours.seconds:.1f}",
            )


def large(bench: Bench) -> list[Input]:
    models = {"2 blocks": TWO_BLOCKS, "8 blocks": EIGHT_BLOCKS, "LFR": LFR}
    return [bench.generated(name, model) for name, model in models.items()]


def peers(bench: Bench) -> None:
    two, eight, lfr = large(bench)
    heading("Generated graphs; the score is overlap on blocks and NMI on LFR", *COLUMNS)
    compare(bench, two, "overlap", ["SciPy"], "-k 2 --method bethe --refine none", k=2)
    compare(bench, two, "overlap", ["PLM", "Leiden"], "-k 2 --method triplet --refine none", "")
    compare(bench, eight, "overlap", ["SciPy", "PLM"], "", k=8)
    compare(bench, lfr, "nmi", ["PLM", "Leiden"], "")


def public(bench: Bench) -> None:
    heading("Public graphs; the score is AMI", *COLUMNS)
    for graph in bench.public("timing"):
        compare(bench, graph, "ami", ["PLM", "Leiden", "Infomap"], "")


def challenge(bench: Bench) -> None:
    heading("Graph Challenge; the score is AMI", *COLUMNS)
    for graph in bench.public("challenge"):
        compare(bench, graph, "ami", ["graph-tool" if bench.graph_tool else "Infomap"], "")


def scaling(bench: Bench) -> None:
    heading("Threads, no flags", "input", "one thread, s", "two, s", "ratio")
    for graph in large(bench):
        one, two = (bench.detect(graph, f"--threads {threads}").seconds for threads in (1, 2))
        row(graph.name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}")

    heading("Size and noise, no flags, degree 4", "input", "s", "MB", "over the first row")
    models = {
        "10⁶ nodes, SNR 1.6": TWO_BLOCKS,
        "10⁶ nodes, noise": TWO_BLOCKS.replace("1.6", "0"),
        "10⁷ nodes, SNR 1.6": TWO_BLOCKS.replace("1000000", "10000000"),
    }
    costs = {name: bench.detect(bench.generated(name, model)) for name, model in models.items()}
    first = next(iter(costs.values())).seconds
    for name, cost in costs.items():
        row(name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", f"{cost.seconds / first:.1f}")

    heading("Start-up", "1,000 nodes", "sbm, ms", "importing igraph and SciPy, ms", "ratio")
    imports = cost_of(sys.executable, "-c", "import igraph, scipy.sparse.linalg", repeats=5).seconds
    for name, model in {"2 blocks": TWO_BLOCKS, "LFR": LFR}.items():
        small = bench.generated(name, model.replace("1000000", "1000").replace("500000", "1000"))
        ours = bench.detect(small, repeats=21).seconds
        row(name, f"{1e3 * ours:.1f}", f"{1e3 * imports:.0f}", f"{imports / ours:.0f}")


def kinds(bench: Bench) -> None:
    heading("Kinds of edge, 10⁶ nodes of degree 10", "input", "s", "MB", "overlap", "over plain")
    size = "planted --nodes 1000000 --degree 10"
    blocks, noise = f"{size} -k 4 --snr 3", f"{size} --snr 0"
    rows = [
        ("4 blocks, plain", blocks, ""),
        ("with random signs", f"{blocks} --signs 0.5", ""),
        ("with random layers", f"{blocks} --layers 0.5", "--layer layer"),
        ("with random directions", f"{blocks} --cycle 0.5", "--directed"),
        ("in two modes", f"{blocks} --two-mode", ""),
        ("as roles", blocks, "--roles"),
        ("2 groups in the signs alone", f"{noise} --signs 0.75", ""),
        ("2 groups in the layers alone", f"{noise} --layers 0.75", "--layer layer"),
        ("3 groups in the direction alone", f"{noise} -k 3 --cycle 0.9", "--directed"),
    ]
    plain = 0.0
    for name, model, flags in rows:
        graph = bench.generated(name, model)
        cost = bench.detect(graph, flags)
        plain = plain or cost.seconds
        own = f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", bench.score(graph, "overlap")
        row(name, *own, f"{cost.seconds / plain:.2f}")


def script(name: str, takes_folder: bool = False) -> Callable[[Bench], None]:
    """A table that has a script of its own."""

    def table(bench: Bench) -> None:
        print(flush=True)
        folder = [bench.work] if takes_folder else []
        subprocess.run([sys.executable, SCRIPTS / name, bench.sbm, *folder], check=True)

    return table


def known(bench: Bench) -> None:
    if bench.data:
        command: list[str | Path] = [SCRIPTS / "known_peers.py", bench.sbm, bench.data / "graphs"]
        subprocess.run([sys.executable, *command], check=True)


TABLES: dict[str, Callable[[Bench], None]] = {
    "peers": peers,
    "public": public,
    "challenge": challenge,
    "known": known,
    "scaling": scaling,
    "kinds": kinds,
    "features": features.table,
    "hierarchy": hierarchy.table,
    "overlap": overlap.table,
    "read": script("read_peers.py", takes_folder=True),
    "points": script("point_peers.py"),
    "vectors": vectors.table,
    "convex": script("convex_vs_cvxpy.py"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sbm", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--graph-tool", type=Path)
    parser.add_argument("--only", default=",".join(TABLES))
    args = parser.parse_args()
    names = args.only.split(",")
    if unknown := set(names) - set(TABLES):
        parser.error(f"no table is called {unknown.pop()}; there are {', '.join(TABLES)}")
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.sbm.resolve(), args.work, args.data, args.graph_tool)
    for name in names:
        TABLES[name](bench)


if __name__ == "__main__":
    main()
