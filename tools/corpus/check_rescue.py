"""Encrypts and cuts seeded files, and checks what we read of them against their originals.

check_rescue.py EXAMPLES_DIR FIRST_SEED END_SEED [--spark]

With --spark, it cuts Spark's files instead, which needs pyspark and Java.
"""

import sys
from functools import partial

from rescue import cuts, encrypted
from seeds import SeededCheck, run_seeds

if __name__ == "__main__":
    is_spark = "--spark" in sys.argv
    writers = ["Spark"] if is_spark else ["pyarrow", "DuckDB", "polars"]
    checks: dict[str, SeededCheck] = {f"cuts of {writer}": partial(cuts.check, writer) for writer in writers}
    if not is_spark:
        checks |= {"one key": encrypted.check_uniform, "column keys": encrypted.check_column_keys}
    run_seeds("rescue", checks, [argument for argument in sys.argv[1:] if argument != "--spark"], __doc__)
