"""File formats: how each is recognised, read into a corpus and written back."""
