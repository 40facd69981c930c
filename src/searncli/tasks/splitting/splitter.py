"""The splitter that a model learns from a treebank's text: what its stages learn from, and how they split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.formats.fields import normalized
from searncli.data.split_text import cut_out
from searncli.data.tokens import GAP, GAPS, WORD_BREAK, running_text, token_offsets
from searncli.runtime.arrays import Bools, Ints
from searncli.tasks.splitting.multiwords import WORDS_ROLE, are_words
from searncli.tasks.splitting.pieces import MOST_ENDINGS, learn_endings, piece_ends, windows
from searncli.tasks.splitting.task import END_ROLE, ENDS, NOTHING, SENTENCE_END, TOKEN_END
from searncli.text.characters import sure_stops

_BOUNDARIES, _EXPANDING = "boundaries", "expanding"  # entries of `tasks.KINDS`


class TrainedStage(Protocol):
    """What the splitter needs of a model's stage."""

    @property
    def kind(self) -> str: ...

    @property
    def roles(self) -> tuple[str, ...]: ...

    @property
    def task(self) -> Any: ...

    def predict(self, corpus: Corpus) -> Mapping[str, Column]: ...


@dataclass(frozen=True)
class LearnedSplitter:
    """A `text.splitter.Splitter` that is made of trained stages.

    The first stage ends tokens and sentences. The second, if there is one, expands multiword tokens.
    """

    endings: Sequence[str]  # tokens that may begin inside a run of letters, such as `n't`
    stages: Sequence[TrainedStage]

    def check(self) -> None:
        """Raise ValueError unless its parts are as training makes them."""
        expected: list[Any] = [(_BOUNDARIES, (END_ROLE,)), (_EXPANDING, (WORDS_ROLE,))]
        if [(stage.kind, stage.roles) for stage in self.stages] not in (expected[:1], expected):
            raise ValueError("the stages that split prose are not as training makes them")
        if len(self.endings) > MOST_ENDINGS or not all(self.endings):
            raise ValueError("the endings of tokens are not as training makes them")

    def split(self, text: str) -> tuple[Ints, Bools]:
        """Return the offset at which each token ends, and whether a sentence ends there too."""
        ends = piece_ends(text, self.endings)
        rows, _ = windows(text, ends)
        labels = self.stages[0].predict(rows)[END_ROLE].ids[rows.column("margin").ids == MISSING]
        # A treebank's text shows each stop with only one kind of spacing, and prose may have any.
        sure = list(sure_stops(text))
        if sure:
            last = np.isin(ends, [end for _, end in sure])
            labels[np.isin(ends, [start for start, _ in sure]) & (labels == NOTHING)] = TOKEN_END
            labels[last] = SENTENCE_END
        return ends[labels != NOTHING], labels[labels != NOTHING] == SENTENCE_END

    def expand(self, tokens: Corpus) -> Column | None:
        """Return each token's words, or None if no token has several."""
        if len(self.stages) == 1:
            return None
        written = tokens.column("form")
        forms = normalized(written)
        # Most single sentences leave the stage nothing to decide, and it is slow to start.
        if not any(map(self.stages[1].task.may_expand, forms.values)):
            return None
        found = self.stages[1].predict(tokens.with_columns({"form": forms}))[WORDS_ROLE]
        if not any(map(are_words, found.counts())):
            return None
        both = Column.concatenate([found, written])
        sound = list(map(are_words, both.values))  # the other tokens stay as written
        expanded = np.array(sound, bool)[both.ids[: tokens.tokens]]
        return both.take(np.arange(tokens.tokens) + tokens.tokens * ~expanded)


@dataclass(frozen=True)
class SplitterData:
    """The training data of a splitter, as made from a treebank's text."""

    endings: Sequence[str]
    truths: Mapping[str, Corpus]  # each stage's labelled data, by its entry of `tasks.KINDS`


def shows_its_text(words: Corpus) -> bool:
    """Tell whether a treebank records its spacing, and so how its text was written."""
    gaps = words.column(GAP)
    return not (gaps.ids == MISSING).any() and GAPS[0] in gaps.counts()


def splitter_data(words: Corpus) -> SplitterData:
    """Label a treebank's text with the ends of its tokens and sentences, and each token with its words."""
    # The text is one paragraph, since few treebanks mark theirs and much prose has lost them.
    text, token_starts, token_ends = running_text(words)
    first_words = token_offsets(words)  # [token + 1]
    first_tokens = np.searchsorted(first_words, words.offsets)  # [sentence + 1]
    endings = learn_endings(text, token_starts, token_ends)
    ends = piece_ends(text, endings)
    labels = np.full(len(text), NOTHING)
    labels[token_ends] = TOKEN_END
    labels[token_ends[first_tokens[1:] - 1]] = SENTENCE_END
    rows, piece = windows(text, ends)
    truths = {_BOUNDARIES: rows.with_columns({END_ROLE: Column(ENDS, labels[ends[piece]])})}

    if len(multiwords := np.flatnonzero(np.diff(first_words) > 1)):
        forms, written = words.column("form").strings(), cut_out(text, token_starts, token_ends)
        origin = words.files.take(first_words[:-1]), words.lines[first_words[:-1]]
        tokens = Corpus(first_tokens, {"form": normalized(Column.of(written))}, *origin)
        for token in multiwords.tolist():
            written[token] = WORD_BREAK.join(forms[first_words[token] : first_words[token + 1]])
        truths[_EXPANDING] = tokens.with_columns({WORDS_ROLE: normalized(Column.of(written))})
    return SplitterData(endings, truths)
