"""Choose the sentences or documents of a pool that are most worth labelling."""
