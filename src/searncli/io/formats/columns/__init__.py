"""The formats that give each token a row: column files as in the CoNLL shared tasks, and CSV."""
