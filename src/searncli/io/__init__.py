"""Turn files, streams and Python objects into corpora, and corpora into files."""
