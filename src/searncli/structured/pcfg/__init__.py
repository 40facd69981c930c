"""`method: pcfg`: a treebank grammar, parsed by CKY, or by cube pruning with non-local features.

`binarisation` turns trees into rules, which `grammar` and `emissions` count. `cky` builds a sentence's chart.
For cube pruning, `pruning` keeps the chart's likely edges, and `cube` searches them with the `features` of
subtrees. `training` learns those features' weights, towards the trees that `oracle` picks.
"""
