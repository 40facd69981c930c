"""A cost-sensitive classifier with one hidden layer. PyTorch trains it, and decoding needs no library."""
