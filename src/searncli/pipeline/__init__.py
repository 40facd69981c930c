"""A model is a list of stages: this package trains, runs, saves and loads them."""
