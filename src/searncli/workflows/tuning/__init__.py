"""Searching a grid of config values for the best score on the dev set."""
