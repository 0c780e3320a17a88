"""Write further inputs for page.js: make_page_files.py OUTDIR."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake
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

log = folder / "delta_5000_parts/_delta_log"
write_deltalake(log.parent, order_table(200), mode="ignore")
actions = map(json.loads, (log / f"{0:020}.json").read_text().splitlines())
first = next(action["add"] for action in actions if "add" in action)
for version in range(1, 1_001):
    names = [f"part-{version}-{index}.parquet" for index in range(5)]
    for name in names:
        shutil.copyfile(log.parent / first["path"], log.parent / name)
    (log / f"{version:020}.json").write_text("\n".join(json.dumps({"add": first | {"path": name}}) for name in names))
part.unlink()

ROWS = 10_000_000
ids = rng.permutation(ROWS) * 7_919
for name, edit in (("shuffled_old", 0), ("shuffled_new", 1)):
    ids = rng.permutation(ids)
    amounts = ids % 10_007 + edit * (ids % 1_000 == 0)
    rows = pl.DataFrame({"id": ids, "amount": amounts}).with_columns(name=pl.format("user {}", pl.col("id") % 50_021))
    rows.write_parquet(folder / f"{name}.parquet")
