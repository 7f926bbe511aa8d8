"""Has other tools write one weighted graph in each of their formats, and sbm read every file.

Usage: python benches/round_trip.py target/release/sbm

Each writer runs with its default settings. A file passes if sbm finds the same names, edges and
total weight, or refuses it with a message. The exit status is 1 if any file is misread.
"""

import json
import math
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import igraph
import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
from pyarrow import csv, feather, orc, parquet

AWKWARD = [
    "ann",
    "Roe, J",
    'say "hi"',
    "Zoë",
    "東京",
    "007",
    "7",
    "NA",
    "=1+1",
    "#rust",
    "% change",
    "# of cases",
    "a&b <c>",
    "O'Neil; P",
    "123456789012345678901",
    "source",
]
# Many formats cannot hold a blank, so they are also tried on names that they can.
PLAIN = [f"{letter}{letter}_x" for letter in "abcdefghijklmnop"]
COLUMNS = ["source", "target", "weight"]

Edge = tuple[str, str, float]
Writers = Iterator[tuple[str, Callable[[str], object]]]


def ring(names: list[str]) -> list[Edge]:
    """Links each node to the next and to the third from it."""
    pairs = [(at, (at + step) % len(names)) for at in range(len(names)) for step in (1, 3)]
    return [(names[u], names[v], 0.25 + 0.75 * (at % 5)) for at, (u, v) in enumerate(pairs)]


def pandas_writers(edges: list[Edge]) -> Writers:
    table = pd.DataFrame(edges, columns=COLUMNS)
    matrix = nx.to_pandas_adjacency(networkx_graph(edges))
    frames = {"edges": table, "unnamed": pd.DataFrame(edges), "matrix": matrix}
    for name, frame in frames.items():
        yield f"{name}.csv", frame.to_csv
        yield f"{name}.parquet", frame.to_parquet
        yield f"{name}.xlsx", frame.to_excel
    yield "edges.csv.gz", table.to_csv
    yield "edges.json", table.to_json
    yield "edges.feather", table.to_feather
    yield "edges.orc", table.to_orc
    yield "edges.html", table.to_html
    yield "edges.pkl", table.to_pickle


def polars_writers(edges: list[Edge]) -> Writers:
    table = pl.DataFrame(edges, schema=COLUMNS, orient="row")
    for name, frame in {"edges": table, "unnamed": pl.DataFrame(edges, orient="row")}.items():
        yield f"{name}.csv", frame.write_csv
        yield f"{name}.parquet", frame.write_parquet
    yield "edges.xlsx", table.write_excel
    yield "edges.json", table.write_json
    yield "edges.ndjson", table.write_ndjson
    yield "edges.arrow", table.write_ipc
    yield "edges.avro", table.write_avro


def duckdb_writers(edges: list[Edge]) -> Writers:
    database = duckdb.connect()
    database.execute("CREATE TABLE edges (source TEXT, target TEXT, weight DECIMAL(38, 2))")
    database.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)

    def copy(path: str, options: str = "") -> None:
        database.execute(f"COPY edges TO '{path}' {options}")

    for extension in ["csv", "csv.gz", "tsv", "parquet", "json"]:
        yield f"edges.{extension}", copy
    yield "parts", partial(copy, options="(FORMAT parquet, PER_THREAD_OUTPUT)")
    yield "by_source", partial(copy, options="(FORMAT parquet, PARTITION_BY (source))")


def pyarrow_writers(edges: list[Edge]) -> Writers:
    table = pa.table(list(zip(*edges, strict=True)), names=COLUMNS)
    yield "edges.csv", partial(csv.write_csv, table)
    yield "edges.parquet", partial(parquet.write_table, table)
    yield "dataset", partial(parquet.write_to_dataset, table)
    yield "edges.feather", partial(feather.write_feather, table)
    yield "edges.orc", partial(orc.write_table, table)


def networkx_graph(edges: list[Edge]) -> Any:
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    return graph


def networkx_writers(edges: list[Edge]) -> Writers:
    graph = networkx_graph(edges)
    writers = {
        "edges.txt": nx.write_edgelist,
        "weighted.txt": nx.write_weighted_edgelist,
        "graph.adjlist": nx.write_adjlist,
        "multiline.adjlist": nx.write_multiline_adjlist,
        "graph.gml": nx.write_gml,
        "graph.graphml": nx.write_graphml,
        "graph.gexf": nx.write_gexf,
        "graph.net": nx.write_pajek,
        "graph.g6": nx.write_graph6,
        "graph.s6": nx.write_sparse6,
    }
    for name, write in writers.items():
        yield name, partial(write, graph)
    for layout in ["node_link", "adjacency", "cytoscape"]:
        text = json.dumps(getattr(nx, f"{layout}_data")(graph))
        yield f"{layout}.json", partial(save, text)


def save(text: str, path: str) -> None:
    Path(path).write_text(text)


def igraph_writers(edges: list[Edge]) -> Writers:
    graph = igraph.Graph.TupleList(edges, weights=True)
    extensions = ["ncol", "lgl", "gml", "graphml", "graphmlz", "net", "dot", "gw", "pickle"]
    for extension in [*extensions, "edgelist"]:
        yield f"graph.{extension}", graph.write
    yield "graph.adjacency", graph.write_adjacency


TOOLS = {
    "pandas": pandas_writers,
    "polars": polars_writers,
    "DuckDB": duckdb_writers,
    "pyarrow": pyarrow_writers,
    "networkx": networkx_writers,
    "igraph": igraph_writers,
}
# What a writer leaves out of its file, so that no reader could find it.
WITHOUT_NAMES = {"igraph graph.edgelist", "igraph graph.adjacency"}
WITHOUT_WEIGHTS = {"networkx graph.adjlist", "igraph graph.edgelist", "igraph graph.adjacency"}


def judge(sbm: str, path: Path, edges: list[Edge], case: str) -> tuple[str, str]:
    """The verdict on one file, and its reason."""
    copy = path.with_name("as-read.graphml")
    command = [sbm, "detect", "-q", str(path), "-o", str(copy)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        verdict = (
            "refused" if run.returncode == 1 and run.stderr.startswith("error: ") else "crashed"
        )
        return verdict, run.stderr.strip().replace(str(path), path.name)
    found, given = nx.read_graphml(copy), networkx_graph(edges)
    weight = len(edges) if case in WITHOUT_WEIGHTS else given.size("weight")
    if not nx.is_isomorphic(found, given):
        return "misread", f"{len(found)} nodes and {found.size()} edges"
    if not math.isclose(found.size("weight"), weight):
        return "misread", f"total weight {found.size('weight')}, not {weight}"
    if case not in WITHOUT_NAMES and not all(found.has_edge(u, v) for u, v, _ in edges):
        return "misread", f"other names: {sorted(set(found) - set(given))}"
    return "same", ""


def try_names(sbm: str, names: list[str]) -> Counter[str]:
    edges = ring(names)
    counts: Counter[str] = Counter()
    for tool, writers in TOOLS.items():
        for name, write in writers(edges):
            with tempfile.TemporaryDirectory() as folder:
                path, case = Path(folder, name), f"{tool} {name}"
                try:
                    write(str(path))
                except igraph.InternalError as error:
                    verdict, reason = "unwritten", str(error)
                else:
                    verdict, reason = judge(sbm, path, edges, case)
            counts[verdict] += 1
            print(f"{case:<28}{verdict:<10}{reason}".rstrip())
    return counts


def main() -> None:
    warnings.simplefilter("ignore")
    sets = {"awkward": AWKWARD, "plain": PLAIN}
    totals = {kind: try_names(sys.argv[1], names) for kind, names in sets.items()}
    for kind, counts in totals.items():
        print(f"{kind} names:", ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common()))
    sys.exit(any(counts["misread"] + counts["crashed"] for counts in totals.values()))


if __name__ == "__main__":
    main()
