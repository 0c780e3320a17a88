"""Encrypted files, and files without a footer."""
