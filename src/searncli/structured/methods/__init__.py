"""The score-based methods, a module each, so that a command imports only the one that it uses."""
