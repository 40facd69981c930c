"""The task that expands a multiword token into its words: `du` into `de le`, or `Ann's` into `Ann 's`."""

from collections.abc import Mapping, Sequence
from typing import Any

from searncli.search.task import Target
from searncli.tasks.splitting.settings import DEFAULTS, INFO
from searncli.tasks.tagging.choosing import Lemmatizing

WORDS_ROLE = "words"  # a token's words, with `data.tokens.WORD_BREAK` between them


class Expanding(Lemmatizing):
    """Chooses for each token an edit script that turns it into its words, and never changes its case."""

    info = INFO
    cases = ("same",)

    @classmethod
    def defaults(cls, settings: Any, preset: str) -> Mapping[str, Any]:
        return DEFAULTS

    @classmethod
    def targets(cls, settings: Any) -> Sequence[Target]:
        return [Target((WORDS_ROLE,))]

    @property
    def loss(self) -> str:
        return "hamming"
