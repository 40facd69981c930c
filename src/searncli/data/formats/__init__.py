"""File formats: how each is recognised, read into a corpus and written back.

`reading` is the entry point. It takes batches from `lines` and gives them to a format (`plain_text`,
`columns`, `conllu` or `ptb`), which returns the `Document`s that `documents` defines. `parallel` reads
translations. `writing`, `nbest` and `jsonl` write output.
"""
