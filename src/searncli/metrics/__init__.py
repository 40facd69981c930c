"""Metrics: gold and predicted sentences in, a report out."""
