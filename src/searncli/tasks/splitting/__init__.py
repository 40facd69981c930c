"""Splitting finds where the tokens and sentences of prose end."""
