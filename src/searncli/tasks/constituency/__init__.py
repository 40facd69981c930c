"""Constituency parsing builds phrase-structure trees by the span transitions of Cross and Huang (2016)."""
