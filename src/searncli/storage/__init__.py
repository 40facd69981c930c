"""The files that training writes: a model with its manifest, and checkpoints."""
