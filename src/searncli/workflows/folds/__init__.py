"""Divide labelled data into folds, and train a model without each."""
