"""Delta tables with a random history, against deltalake."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from driver import Engine

from .rows import PARTITIONS, SCHEMA, check_rows, expect_rows, our_rows, random_rows, spelled_rows

STEPS = 9


def read(folder: Path, version: int) -> pa.Table:
    table = DeltaTable(folder, version=version)
    rows = pa.table(QueryBuilder().register("t", table).execute("select * from t").read_all())
    # Its engine puts the partition columns last, and may keep them as dictionaries.
    schema = pa.schema(table.schema().to_arrow())
    return pa.Table.from_pylist(rows.to_pylist(), schema)


def change(random: np.random.Generator, folder: Path, step: int) -> None:
    table = DeltaTable(folder)
    schema = pa.schema(table.schema().to_arrow())
    new = random_rows(random, schema, range(100 * step, 100 * step + 12))
    match random.choice(["append", "append", "overwrite", "delete", "merge", "widen", "checkpoint", "compact"]):
        case "append":
            write_deltalake(folder, new, mode="append")
        case "overwrite":
            write_deltalake(folder, new, mode="overwrite")
        case "delete":
            table.delete(f"id % 3 = {step % 3}")
        case "merge":
            source = random_rows(random, schema, range(5, 15))
            merge = table.merge(source, "s.id = t.id", source_alias="s", target_alias="t")
            merge.when_matched_update_all().when_not_matched_insert_all().execute()
        case "widen":
            place = schema.field("place")
            schema = schema.set(schema.get_field_index("place"), place.with_type(pa.struct([*place.type, pa.field(f"y{step}", pa.int32())])))
            wider = random_rows(random, schema.append(pa.field(f"extra{step}", pa.string())), range(100 * step, 100 * step + 5))
            write_deltalake(folder, wider, mode="append", schema_mode="merge")
        case "checkpoint":
            table.create_checkpoint()
        case _:
            table.optimize.compact()


def check(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    partition = PARTITIONS[random.integers(len(PARTITIONS))]
    write_deltalake(folder, random_rows(random, SCHEMA, range(20)), partition_by=partition)
    for step in range(1, STEPS):
        change(random, folder, step)
    latest = DeltaTable(folder).version()
    for version in range(latest):
        expect_rows(our_rows(engine, folder, "--version", version), spelled_rows(read(folder, version)), f"version {version}")
    wanted = read(folder, latest)
    check_rows(engine, folder, wanted)

    DeltaTable(folder).create_checkpoint()
    for commit in sorted(folder.glob("_delta_log/*.json"))[:-1]:
        commit.unlink()
    expect_rows(our_rows(engine, folder), spelled_rows(wanted), "from the checkpoint alone")
