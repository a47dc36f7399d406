"""Linear algebra that does not depend on PCA. Vectors are rows throughout."""
