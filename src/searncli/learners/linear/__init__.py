"""Linear classifiers, and the reductions by which LIBLINEAR learns them from costs."""
