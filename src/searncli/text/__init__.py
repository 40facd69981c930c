"""Prose to tokens and sentences, with their offsets in the text."""
