"""Show labelled files on a page."""
