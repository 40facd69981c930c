"""Tell which role each column of an input has. Nothing outside this package guesses that."""
