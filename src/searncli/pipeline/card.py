"""What a model says of itself, beside what it needs to decode. Nothing here affects its output."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]
Scores = dict[str, int | float]


class DataSize(Struct, frozen=True):
    """The size of one set of data. Where a model reads whole texts, each of those counts as a sentence."""

    sentences: Count
    words: Count


class HeldOut(Struct, frozen=True):
    """One stage's scores on sentences that it had not learned from, without any rules or constraints."""

    stage: str  # the columns that the stage predicts
    # With `dev`, the whole model decoded the user's dev set. In a `trial`, this stage alone decoded a
    # held-out part of the training data, greedily, and the saved stage then learned from that too. With
    # `teacher`, the scores are the agreement with a teacher's labels.
    source: str
    size: DataSize
    metrics: Scores
    labels: dict[str, Scores]
    # The types of `data.unannotated` that a model filled in here, so that their scores are partly agreement.
    filled_in: list[str] = []
    from_words: bool = False  # whether the model tagged the words itself, and did not get the data's tags


class Card(Struct, frozen=True):
    """A model's card. A model of format 1 or 2 has at most the versions."""

    meta: Mapping[str, str] = {}  # the config's `meta`
    versions: Mapping[str, str] = {}  # of searncli and its libraries, when they trained the model
    data: Mapping[str, DataSize] = {}  # `train`, and any `dev` and `taught`
    held_out: Sequence[HeldOut] = ()
    saved_by: str = (
        ""  # the version of searncli that wrote the file, which is the oldest that is sure to open it
    )
