"""Phrase-based translation builds its output from left to right."""
