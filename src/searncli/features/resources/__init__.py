"""What users bring beside labelled data: gazetteers, clusters, vectors, and columns of numbers."""
