"""Decides one claim: proves it for all sizes, refutes it exactly, or tests it."""
