"""Bytes to sentences and back."""
