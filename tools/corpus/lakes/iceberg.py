"""Iceberg tables with a random history, against pyiceberg."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
from driver import Engine, expect
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import DoubleType, IntegerType, LongType, StringType

from .rows import PARTITIONS, SCHEMA, check_rows, expect_rows, our_rows, random_rows, spelled_rows

STEPS = 9


def create(folder: Path, partition: list[str], version: int) -> Table:
    catalog = SqlCatalog("c", uri="sqlite:///:memory:", warehouse=folder.as_uri())
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", SCHEMA, (folder / "written").as_uri(), properties={"format-version": str(version)})
    with table.update_spec() as spec:
        for name in partition:
            spec.add_identity(name)
    return table


def change(random: np.random.Generator, table: Table, step: int) -> None:
    schema = table.schema().as_arrow()
    new = random_rows(random, schema, range(100 * step, 100 * step + 12))
    match random.choice(["append", "append", "overwrite", "delete", "merge", "rename", "add", "promote", "repartition"]):
        case "append":
            table.append(new)
        case "overwrite":
            table.overwrite(new)
        case "delete":
            table.delete(f"id >= {step} and id < {3 * step}")
        case "merge":
            table.overwrite(random_rows(random, schema, range(5, 15)), "id >= 5 and id < 15")
        case "rename":
            # The old name is given to a new column, which must not get the old values.
            table.update_schema().rename_column("tags", f"tags{step}").commit()
            table.update_schema().add_column("tags", StringType()).commit()
            table.update_schema().rename_column(f"place.{schema.field('place').type[0].name}", f"x{step}").commit()
        case "add":
            table.update_schema().add_column(("place", "stops", f"m{step}"), IntegerType()).commit()
            table.update_schema().add_column(("place", f"y{step}"), IntegerType()).move_before("notes", "label").commit()
        case "promote":
            table.update_schema().update_column("small", LongType()).update_column("ratio", DoubleType()).commit()
        case _:
            if not any(field.name == "bucket" for field in table.spec().fields):
                table.update_spec().add_field("id", BucketTransform(2), "bucket").commit()


def read(table: Table, snapshot: int | None = None) -> pa.Table:
    return table.scan(snapshot_id=snapshot).to_arrow()


def check(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    table = create(folder, PARTITIONS[random.integers(len(PARTITIONS))], int(random.integers(1, 3)))
    table.append(random_rows(random, SCHEMA, range(20)))
    for step in range(1, STEPS):
        change(random, table, step)
    versions = {snapshot.snapshot_id: read(table, snapshot.snapshot_id) for snapshot in table.snapshots()}
    latest = read(table)

    moved = Path(shutil.move(folder / "written", folder / "moved"))
    for snapshot, wanted in versions.items():
        expect_rows(our_rows(engine, moved, "--version", snapshot), spelled_rows(wanted), f"snapshot {snapshot}")
    check_rows(engine, moved, latest)


def check_names(engine: Engine, _: np.random.Generator, folder: Path) -> None:
    """A table in the place of a dropped one, partitioned by a name outside ASCII, whose column passes on its name."""
    dropped = create(folder, [], 2)
    for _step in range(8):
        dropped.append(random_rows(np.random.default_rng(0), SCHEMA, range(2)))
    for early in (folder / "written/metadata").glob("0000[0-5]-*.json"):
        early.unlink()
    rows = pa.table({"id": [1, 2], "année": ["x", "y"], "b": [5, 6]})
    table = dropped.catalog.create_table("n.again", rows.schema, dropped.location())
    table.update_spec().add_identity("année").commit()
    table.append(rows)
    table.update_schema().rename_column("b", "old").commit()
    table.update_schema().add_column("b", LongType()).commit()
    table.append(read(table).slice(0, 1).set_column(0, "id", [[3]]))

    check_rows(engine, folder / "written", read(table))
    versions = [snapshot.snapshot_id for snapshot in table.snapshots()]
    counts = json.loads(engine.run("diff", folder / "written", folder / "written", "--versions", *versions).stdout)
    expect((counts["added"], counts["same"]), (1, 2), "rows across a rename")


def check_cut_list(engine: Engine, random: np.random.Generator, folder: Path) -> None:
    """A manifest list that has lost a block is still good Avro, like that of the snapshot before."""
    table = create(folder, [], 2)
    for start in (0, 10):
        table.append(random_rows(random, SCHEMA, range(start, start + 10)))
    expect(engine.run("rows", folder / "written", 0, 100).stderr, b"", "a whole list")
    shutil.copyfile(*(snapshot.manifest_list.removeprefix("file://") for snapshot in table.snapshots()))

    warning = engine.run("rows", folder / "written", 0, 100).stderr
    expect(b"the snapshot counts 2 files, but its manifests list 1" in warning, True, f"a cut list: {warning!r}")
