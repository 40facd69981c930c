"""Builds what a translator looks up: word alignments, a phrase table and a language model."""
