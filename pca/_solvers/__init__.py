"""From an operator to a spectrum that meets the accuracy contract."""
