"""The color palette."""

BLUE, RED, GRAY, BLACK = "#1f6fb2", "#c2361f", "#9aa3ab", "#1d2329"
