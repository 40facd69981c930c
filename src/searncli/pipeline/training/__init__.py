"""Training a model: read the data, plan each stage, and train it."""
