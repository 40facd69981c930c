"""Sentences in memory, and the kinds of annotation that their columns hold.

`corpus` has the two central classes. `chunks`, `dependencies`, `trees` and `tokens` each convert one kind of
annotation between strings and arrays. `formats` reads and writes files.
"""
