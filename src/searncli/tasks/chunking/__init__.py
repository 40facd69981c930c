"""Chunking finds labelled spans that do not overlap, such as phrase chunks and named entities."""
