"""Write the files and tasks for peers/scan.mjs: make_scan_files.py OUTDIR.

Beside `orders` and `indexed`, which must be there, those are events with shuffled keys, skewed values and nulls.
"""

import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from peers.scan_tasks import ORDER_TASKS, Task, write

ROWS = 5_000_000
EVENT_TASKS: dict[str, Task] = {
    "lookup": {"kind": "filter", "where": [["account", "=", "4711"]]},
    "two tests": {"kind": "filter", "where": [["country", "=", "c3"], ["amount", ">", "40"]]},
    "contains": {"kind": "filter", "where": [["path", "contains", "77777"]]},
    "top": {"kind": "top", "column": "amount"},
    "counts": {"kind": "counts", "column": "account"},
    "distinct": {"kind": "distinct", "column": "key"},
    "profile": {"kind": "profile"},
}

folder = Path(sys.argv[1])
rng = np.random.default_rng(11)
events = pl.DataFrame(
    {
        "key": rng.integers(-(2**62), 2**62, ROWS),
        "account": rng.zipf(1.3, ROWS) % 1_000_000,
        "country": rng.zipf(1.6, ROWS) % 200,
        "amount": rng.lognormal(2, 1, ROWS),
        "path": rng.integers(0, 3_000_000, ROWS),
        "at": np.datetime64("2026-01-01", "us") + rng.integers(0, 10**13, ROWS),
        "lot": rng.random(ROWS),
    }
).select(
    "key",
    "account",
    pl.format("c{}", "country").alias("country"),
    pl.when(pl.col("lot") > 0.2).then("amount"),
    pl.when(pl.col("lot") < 0.9).then(pl.format("/items/{}", "path")).alias("path"),
    "at",
)
events.write_parquet(folder / "events_polars.parquet")
duckdb.from_arrow(events.to_arrow()).write_parquet(str(folder / "events_duckdb.parquet"))
write(
    folder,
    {
        "orders.parquet": ORDER_TASKS | {"csv": {"kind": "csv"}},
        "indexed.parquet": ORDER_TASKS,
        "events_polars.parquet": EVENT_TASKS,
        "events_duckdb.parquet": EVENT_TASKS,
    },
)
