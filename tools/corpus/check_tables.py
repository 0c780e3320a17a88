"""Builds seeded tables and differences, and checks our rows against other readers.

check_tables.py EXAMPLES_DIR FIRST_SEED END_SEED
"""

import sys

from lakes import delta, differences, folders, iceberg, iceberg_deletes
from seeds import SeededCheck, run_seeds

CHECKS: dict[str, SeededCheck] = {
    "Delta": delta.check,
    "Iceberg": iceberg.check,
    "Iceberg with odd names": iceberg.check_names,
    "Iceberg with a cut list": iceberg.check_cut_list,
    "Iceberg deletes": iceberg_deletes.check,
    "folder": folders.check,
    "differences": differences.check,
}

if __name__ == "__main__":
    run_seeds("tables", CHECKS, sys.argv[1:], __doc__)
