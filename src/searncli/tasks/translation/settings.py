"""The config keys of translation."""

from dataclasses import dataclass

from searncli.config import key
from searncli.metrics.tokenizers import TOKENIZERS
from searncli.runtime.errors import SearnError


@dataclass(frozen=True)
class TranslationSettings:
    """The config keys of translation."""

    space: str = key(
        "phrase",
        "The search space. A move adds a whole `phrase` to the translation, or at most one `word`.",
        choices=("phrase", "word"),
    )
    loss: str = key("bleu", "The score that training raises.", choices=("bleu", "nist"))

    raw: bool = key(
        False,
        "Whether the text is ordinary prose, which the model must tokenise and truecase.",
        name="data.raw",
    )
    alignments: str | None = key(
        None,
        "A file of word alignments for the training text, in Pharaoh's format (`0-0 1-2`). If it is unset, "
        "training aligns the words itself.",
        path=True,
        name="data.alignments",
    )
    phrase_table: str | None = key(
        None,
        "A phrase table in Moses's format, to use in place of one made from the training text.",
        path=True,
        name="data.phrase_table",
    )
    language_model: str | None = key(
        None,
        "A language model in ARPA format, to use in place of one made from the training text.",
        path=True,
        name="data.language_model",
    )
    target_text: tuple[str, ...] = key(
        (),
        "Files of further text in the target language, from which the language model also learns.",
        path=True,
        name="data.target_text",
    )

    phrase_length: int = key(
        5,
        "The greatest length of a phrase in the phrase table, in words.",
        minimum=1,
        maximum=20,
        name="mt.phrase_length",
    )
    table_limit: int = key(
        20, "How many translations are kept for each source phrase.", minimum=1, name="mt.table_limit"
    )
    order: int = key(
        5, "The length of the language model's longest n-grams.", minimum=1, maximum=9, name="mt.order"
    )
    distortion_limit: int = key(
        6,
        "How many source words a move may jump over, to translate phrases out of order.",
        minimum=0,
        maximum=30,
        name="mt.distortion_limit",
    )
    moves: int = key(
        30,
        "How many moves are considered in each state. A quick estimate of their scores picks the best ones.",
        minimum=1,
        maximum=10_000,
        name="mt.moves",
    )
    practice: int = key(
        3000,
        "The most sentence pairs to learn the weights on. A fifth of the training pairs, up to this number, "
        "are translated for that purpose with tables that were made without them.",
        minimum=1,
        name="mt.practice",
    )
    oracle_budget: int = key(
        3000,
        "How many moves the oracle may try when it searches for a better way to finish a translation than "
        "its beam found. After that, it uses the best so far.",
        minimum=0,
        name="mt.oracle_budget",
    )

    tokenizer: str = key(
        "13a",
        "How scoring splits text into words, by sacreBLEU's names. Use `none` for tokenised text.",
        choices=TOKENIZERS,
        name="eval.tokenizer",
    )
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
