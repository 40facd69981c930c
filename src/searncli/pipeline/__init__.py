"""A model is a list of stages. This package plans, trains and runs them."""
