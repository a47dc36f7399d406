"""Every storage type, as a source of blocks of rows."""
