"""`method: pcfg`: a treebank grammar, parsed by CKY, or by cube pruning with non-local features."""
