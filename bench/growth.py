"""Time each feature natively on inputs of a usual size and of ten times that: growth.py FOLDER [SHAPE ...].

It needs the release examples. A cell is both times in ms, and is marked where the second is over 15 times the first.
The inputs stay in FOLDER, for page.js.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake
from make_files import order_table

EXAMPLES = Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release/examples"
RANDOM = np.random.default_rng(23)
STEEP = 15
"""Sorting, and data that outgrow a cache, explain a little more than ten."""
NOTICEABLE_MS = 50


def orders(rows: int) -> pa.Table:
    return order_table(rows).rename_columns({"order_id": "id"})


def numbers(columns: int) -> dict[str, np.ndarray]:
    return {f"c{index}": RANDOM.integers(0, 999, 1_000) for index in range(columns)}


def write_with_ids(columns: dict, path: Path) -> None:
    table = pa.table(columns)
    pq.write_table(table.add_column(0, "id", [np.arange(len(table))]), path)


def write_with_entries(entries: dict[str, str], path: Path) -> None:
    with pq.ParquetWriter(path, orders(1).schema) as writer:
        writer.write_table(orders(1_000))
        writer.add_key_value_metadata(entries)


def rows(path: Path, scale: int) -> None:
    pq.write_table(orders(300_000 * scale), path)


def columns(path: Path, scale: int) -> None:
    write_with_ids(numbers(500 * scale), path)


def fields(path: Path, scale: int) -> None:
    write_with_ids({"record": pa.table(numbers(300 * scale)).to_struct_array()}, path)


def groups(path: Path, scale: int) -> None:
    pq.write_table(orders(50_000 * scale), path, row_group_size=100)


def pages(path: Path, scale: int) -> None:
    pq.write_table(orders(100_000 * scale), path, max_rows_per_page=100, write_page_index=True)


def items(path: Path, scale: int) -> None:
    write_with_ids({"list": [RANDOM.random(2_000 * scale) for _ in range(200)]}, path)


def entries(path: Path, scale: int) -> None:
    write_with_entries({f"key {index}": f"value {index}" for index in range(2_000 * scale)}, path)


def entry(path: Path, scale: int) -> None:
    write_with_entries({"notes": json.dumps([{"text": "a note " * 12}] * 50_000 * scale)}, path)


def parts(path: Path, scale: int) -> None:
    table = orders(20_000 * scale)
    for index in range(200 * scale):
        (path / f"shop={index}").mkdir(parents=True)
        pq.write_table(table.slice(index * 100, 100), path / f"shop={index}/part.parquet")


def commits(path: Path, scale: int) -> None:
    table = orders(5_000 * scale)
    for index in range(50 * scale):
        write_deltalake(path, table.slice(index * 100, 100), mode="append")


SHAPES: list[Callable[[Path, int], None]] = [rows, columns, fields, groups, pages, items, entries, entry, parts, commits]

OF_ANY_ROWS = {
    "First rows": "rows @ 0 100",
    "Filter": "rows @ 0 100 --where id != 5",
    "Sort": "rows @ 0 100 --sort id --descending",
    "Profiles": "profile @",
    "Compare": "ask @ --compare @",
}
QUESTIONS = ["Findings", "Schema", "Metadata", "Columns", "RowGroups", "LayoutTotals", "Readers", "Verify", "SizeTrial"]
OF_A_FILE = {question: f"ask @ {question}" for question in QUESTIONS} | {
    "All chunks": 'ask @ {"Chunks":null}',
    "Column": 'ask @ {"Column":1}',
    "Chunk": 'ask @ {"Chunk":[0,1]}',
    "Entry": 'ask @ {"Entry":0}',
    "Report": "report @",
    "Recovery": "repair @.cut @",
}
OF_A_FOLDER = {"Dataset": "ask @"}


def write_input(shape: Callable[[Path, int], None], scale: int, folder: Path) -> Path:
    path = folder / f"{shape.__name__}_{scale}"
    if not path.exists():
        shape(path, scale)
        if path.is_file():
            os.truncate(shutil.copy(path, f"{path}.cut"), path.stat().st_size - 100)
    return path


def milliseconds(command: str, path: Path) -> float:
    program, *arguments = (word.replace("@", str(path)) for word in command.split())
    start = time.perf_counter()
    subprocess.run([EXAMPLES / program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def cell(command: str, paths: list[Path]) -> str:
    try:
        usual, tenfold = (milliseconds(command, path) for path in paths)
    except subprocess.CalledProcessError:
        return "refused"
    is_steep = tenfold > max(STEEP * usual, NOTICEABLE_MS)
    return f"{usual:,.0f} / {tenfold:,.0f}{' (steep)' if is_steep else ''}"


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shapes = [shape for shape in SHAPES if shape.__name__ in names or not names]
    inputs = [[write_input(shape, scale, folder) for scale in (1, 10)] for shape in shapes]
    print("| Feature |", " | ".join(shape.__name__ for shape in shapes), "|\n|" + " --- |" * (len(shapes) + 1))
    for feature, command in (OF_ANY_ROWS | OF_A_FILE | OF_A_FOLDER).items():
        skipped = OF_A_FOLDER.keys(), OF_A_FILE.keys()
        cells = ("" if feature in skipped[paths[0].is_dir()] else cell(command, paths) for paths in inputs)
        print(f"| {feature} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
