"""Checks the derivations in a Markdown, LaTeX or notebook file.

The stages are `files` (text), `sentences` (prose and formulas, with positions), `prose` and
`statements` (descriptions and chains of syntax trees), `scope` (shapes and assumptions), `checker`
(steps and their verdicts) and `report`. Nothing in a document is executed.
"""
