"""Write further inputs for page.js: make_page_files.py OUTDIR."""

import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from make_files import order_table

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(5)

pq.write_table(pa.table({f"c{i}": rng.integers(0, 999, 2_000) for i in range(10_000)}), folder / "10k_columns.parquet")
pl.DataFrame(order_table(2_000_000)).write_parquet(folder / "polars.parquet")

part = folder / "part"
pq.write_table(order_table(200), part)
for parts in (2_000, 20_000):
    for index in range(parts):
        partition = folder / f"{parts}_parts" / f"day={index % 100}"
        partition.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(part, partition / f"part-{index}.parquet")
part.unlink()
