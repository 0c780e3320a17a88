"""Hive folders whose parts drift, against pyarrow's joining of their tables."""

from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from driver import Engine, expect

from .rows import LABELS, SCHEMA, check_rows, our_rows, random_rows, spelled_rows

DRIFTS = {
    "small": [pa.int8(), pa.int64(), pa.null()],
    "ratio": [pa.float64()],
    "price": [pa.decimal128(20, 4)],
    "at": [pa.timestamp("ms", "UTC")],
    "tags": [pa.list_(pa.null()), pa.null()],
    "place": [pa.struct({"stops": pa.list_(pa.struct({"m": pa.string()})), "y": pa.float64()}), pa.struct({"x": pa.int64()})],
}


def random_part(random: np.random.Generator, ids: range) -> pa.Table:
    table = random_rows(random, SCHEMA, ids).drop_columns("label")
    for name, kinds in DRIFTS.items():
        kind = kinds[random.integers(len(kinds))]
        if random.random() < 0.3:
            table = table.drop_columns(name)
        elif random.random() < 0.4:
            values = pa.nulls(len(ids), kind) if "null" in str(kind) else random_rows(random, pa.schema({"id": pa.int64(), name: kind}), ids)[name]
            table = table.drop_columns(name).append_column(name, values)
    return table.cast(table.schema.set(0, pa.field("id", pa.int64(), nullable=random.random() < 0.5)))


def check(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    parts = {}
    for index in range(int(random.integers(2, 12))):
        label = LABELS[random.integers(len(LABELS))]
        year = int(random.integers(2020, 2023))
        path = folder / f"year={year}" / f"label={quote(label or '__HIVE_DEFAULT_PARTITION__', safe='')}" / f"{index}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        table = random_part(random, range(100 * index, 100 * index + int(random.integers(1, 40))))
        pq.write_table(table, path, row_group_size=16, write_page_index=True, use_compliant_nested_type=random.random() < 0.5)
        parts[str(path)] = (table, year, label)
    ordered = [parts[path] for path in sorted(parts)]
    wanted = pa.concat_tables([table for table, _, _ in ordered], promote_options="permissive")
    wanted = wanted.append_column("year", pa.array([year for table, year, _ in ordered for _ in range(len(table))]))
    wanted = wanted.append_column("label", pa.array([label for table, _, label in ordered for _ in range(len(table))], pa.string()))

    expect([row["id"] for row in our_rows(engine, folder)], [row["id"] for row in spelled_rows(wanted)], "the order of the parts")
    check_rows(engine, folder, wanted)
