"""Score predictions against the gold."""
