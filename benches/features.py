"""Times every feature of the command line on a small and a large input."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Bench, heading, row

SIZES = (2_000, 500_000)


def rewritten(source: Path, suffix: str, line: Callable[[int, list[str]], str]) -> Path:
    """A copy of a table in which `line` makes the text for each numbered row."""
    target = source.with_suffix(suffix)
    if not target.exists():
        with source.open() as rows, target.open("w") as out:
            out.writelines(line(number, text.split()) for number, text in enumerate(rows))
    return target


def commands(bench: Bench, nodes: int) -> Iterator[tuple[str, str]]:
    model = f"planted --nodes {nodes} --degree 10 --snr 2.5 -k 4"
    graph = bench.generated("", model)
    edges, truth, work = graph.edges, graph.truth or Path(), bench.work
    weight = random.Random(0).expovariate
    named = rewritten(edges, ".named", lambda _, ends: f"user-{ends[0]}\tuser-{ends[1]}\n")
    weighted = rewritten(
        edges, ".weighted", lambda _, ends: f"{ends[0]} {ends[1]} {0.5 + weight(1):.3f}\n"
    )
    few = rewritten(truth, ".few", lambda i, cells: "\t".join(cells) + "\n" if i % 50 == 1 else "")
    most = rewritten(truth, ".most", lambda i, cells: "\t".join(cells) + "\n" if i % 100 else "")

    yield "generate", f"generate {model} -o {work}/scratch.tsv"
    yield "info", f"info {edges}"
    yield "score", f"score {truth} {truth}"
    yield "embed", f"embed {edges} -o {work}/scratch.npy"
    yield "detect", f"detect {edges}"
    choices = [
        f"-k 4 --method {method} --refine none" for method in ("bethe", "triplet", "multilevel")
    ]
    choices += [f"-k 4 --refine {refinement}" for refinement in ("majority", "moves", "bp")]
    for flags in (*choices, "--resolution 1", "--stream", "--levels", "--max-size 10"):
        yield f"detect {flags}", f"detect {edges} {flags}"
    yield "detect, 2% known", f"detect {edges} --known {few}"
    yield "detect, 99% known", f"detect {edges} --known {most}"
    yield "detect --init", f"detect {edges} --init {most}"
    yield "detect, string ids", f"detect {named}"
    yield "detect, weights", f"detect {weighted}"
    for extension in ("parquet", "graphml", "gexf"):
        yield f"detect -o .{extension}", f"detect {edges} -o {work}/scratch.{extension}"
    yield (
        "detect --report --plot",
        f"detect {edges} --report {work}/scratch.json --plot {work}/scratch.png",
    )
    yield "detect --plot .html", f"detect {edges} --plot {work}/scratch.html"
    yield "detect --describe", f"detect {edges} --describe {work}/scratch.csv"
    yield "compare", f"compare {most} {truth}"
    others = {
        "heavy-tailed degrees": f"{model} --degree-exponent 2.3",
        "noise": model.replace("2.5", "0"),
        "many components": f"planted --nodes {nodes} --degree 1.2 --snr 1",
    }
    for name, other in others.items():
        yield f"detect, {name}", f"detect {bench.generated(name, other).edges}"


def table(bench: Bench) -> None:
    heading(
        "Every feature on four blocks of degree 10",
        "feature",
        "2,000 nodes, ms",
        "500,000 nodes, s",
        "MB",
    )
    for (name, small), (_, large) in zip(*(commands(bench, nodes) for nodes in SIZES), strict=True):
        quick, slow = bench.run(*small.split(), repeats=5), bench.run(*large.split(), repeats=1)
        row(name, f"{1e3 * quick.seconds:.0f}", f"{slow.seconds:.2f}", f"{slow.megabytes:.0f}")
