"""Tables of many files, written and read by other libraries."""
