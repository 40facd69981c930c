"""Tagging gives each word a label, from left to right."""
