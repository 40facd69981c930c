"""File formats: how each is recognised, read into a corpus and written back.

A format is a module that declares a `contract.Format`, and one line in `registry`. `reading` finds an input's
format and reads it as `blocks` of sentences. `output` writes such blocks with their answers, in any format.
`parallel` reads translations.
"""
