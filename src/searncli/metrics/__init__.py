"""The metrics, which compare gold and predicted sentences and return a `Report`.

Each metric has a module: `tags`, `chunks`, `attachment`, `brackets`, `translation` (with `bleu` and `nist`)
and `conll2018`. `itemize` splits a metric by sentence into a `Breakdown`, from which `bootstrap` compares two
outputs and `confusions` lists the errors.
"""
