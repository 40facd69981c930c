"""The config keys of translation."""

from dataclasses import dataclass

from searncli.config import key
from searncli.metrics.tokenizers import TOKENIZERS
from searncli.runtime.errors import SearnError


@dataclass(frozen=True)
class TranslationSettings:
    """The config keys of translation."""

    space: str = key("phrase", "A move adds a phrase, or at most one word.", choices=("phrase", "word"))
    loss: str = key("bleu", "The score that training raises.", choices=("bleu", "nist"))

    raw: bool = key(False, "The text is ordinary prose: tokenise and truecase it.", name="data.raw")
    alignments: str | None = key(
        None, "Pharaoh alignments of the training text.", path=True, name="data.alignments"
    )
    phrase_table: str | None = key(None, "A Moses phrase table to use.", path=True, name="data.phrase_table")
    language_model: str | None = key(None, "An ARPA model to use.", path=True, name="data.language_model")
    target_text: tuple[str, ...] = key(
        (), "More text for the language model.", path=True, name="data.target_text"
    )

    phrase_length: int = key(5, "The most words of a phrase.", minimum=1, maximum=20, name="mt.phrase_length")
    table_limit: int = key(20, "The most translations of a phrase.", minimum=1, name="mt.table_limit")
    order: int = key(5, "The language model's order.", minimum=1, maximum=9, name="mt.order")
    distortion_limit: int = key(
        6, "The longest jump, in words.", minimum=0, maximum=30, name="mt.distortion_limit"
    )
    moves: int = key(
        30,
        "The most moves of a state: the best by a cheap estimate.",
        minimum=1,
        maximum=10_000,
        name="mt.moves",
    )
    practice: int = key(
        3000, "The most training pairs to learn weights on; at most a fifth.", minimum=1, name="mt.practice"
    )
    oracle_budget: int = key(
        3000,
        "The moves that the oracle tries, to better its beam's completion.",
        minimum=0,
        name="mt.oracle_budget",
    )

    tokenizer: str = key("13a", "How scoring splits words.", choices=TOKENIZERS, name="eval.tokenizer")
    lowercase: bool = key(False, "Whether scoring ignores case.", name="eval.lowercase")
    by_sentence: bool = key(False, "Whether each sentence's scores are given too.", name="eval.by_sentence")

    def __post_init__(self) -> None:
        if self.alignments and self.raw:
            raise SearnError(
                "data.alignments number the words as they stand, and data.raw splits them; use one"
            )
        if self.alignments and self.phrase_table:
            raise SearnError("data.alignments serve to make a phrase table, and one is given; remove either")
        if self.target_text and self.language_model:
            raise SearnError(
                "data.target_text serves to make a language model, and one is given; remove either"
            )
