"""Resources that users bring beside labelled data: gazetteers, clusters, vectors and numeric columns.

Each resource adds an attribute to every word, and default templates that read it.
"""
