"""Dependency parsing builds labelled trees by transitions."""
