from cli.conftest import searn

__all__ = ["searn"]
