"""Validation, tolerances, threads, memory, formatting and files."""
