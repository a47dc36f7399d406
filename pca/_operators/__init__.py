"""Y = √w (X − mean) / scale as a linear operator, and the pass that finds the mean and scale."""
