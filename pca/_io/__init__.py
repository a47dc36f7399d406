"""File readers: one module per format, and the rules by which a table is interpreted."""
