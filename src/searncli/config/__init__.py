"""Typed settings, read from YAML files, `--set` and Python values.

A *section* is a frozen dataclass whose fields are declared with `key`, beside the code that uses them. A
`Config` holds the values that a user gave, by dotted name, and fills a section from them:

    @dataclass(frozen=True)
    class SgdSettings:
        epochs: int = key(10, "The number of passes over the data.", minimum=1)

    Config.overrides(["sgd.epochs=3"]).read(SgdSettings, "sgd")  # SgdSettings(epochs=3)
"""

from searncli.config.declarations import JSON, dump, key, paths_in
from searncli.config.settings import Config

__all__ = ["JSON", "Config", "dump", "key", "paths_in"]
