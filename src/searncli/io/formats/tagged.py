"""Tagged text, as NLTK and the Stanford tagger write it: `word/TAG` or `word_TAG`, a sentence a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from searncli.data import MISSING, Answers, Column
from searncli.data.chunk_labels import is_chunk_label
from searncli.data.confidences import without_line_confidences
from searncli.io.formats.blocks import Block
from searncli.io.formats.contract import Format, Request
from searncli.io.formats.escapes import with_references, without_references
from searncli.io.formats.fields import build_corpus, normalized
from searncli.io.formats.plain_text import split_words
from searncli.io.formats.writing import write_words
from searncli.io.streams.inputs import Input
from searncli.io.streams.lines import Lines
from searncli.runtime.arrays import owners
from searncli.runtime.errors import SearnError

_JOINERS = "/_"
_BLANKS = " \t"
_MARKED_TYPE = re.compile(r"(.+)_[BI]_[^_]+")  # as in `Al_B_PER`, whose label holds the joiner
_SAMPLE_LINES = 200
_LEAST_SHARE = 0.8  # of the tokens must have a tag, so that a slip in a tagged file is an error


@dataclass(frozen=True)
class TaggedBlock(Block):
    """A block of tagged text. Predictions take the place of its tags."""

    format = "tagged"
    joiner: str

    def annotated(self, answers: Answers) -> str:
        return _lines(self, answers, self.joiner)


def _parts(token: str, joiner: str) -> tuple[str, str | None]:
    """Return a token's word, and its tag if it has one. A word may hold the joiner, as in `24/7/NUM`."""
    place = token.rfind(joiner, 1, -1)
    if marked := _MARKED_TYPE.fullmatch(token) if joiner == "_" else None:
        place = marked.end(1)
    word, tag = (token, None) if place < 0 else (token[:place], token[place + 1 :])
    return without_references(word, _BLANKS), tag and without_references(tag, _BLANKS + joiner)


def _words(tokens: Column, joiner: str) -> Column:
    return tokens.map(lambda token: _parts(token, joiner)[0])


def _tags(tokens: Column, joiner: str) -> Column:
    return tokens.map(lambda token: _parts(token, joiner)[1])


def _joiner_of(tokens: Column) -> str:
    return max(_JOINERS, key=lambda joiner: np.count_nonzero(_tags(tokens, joiner).ids != MISSING))


def _share(tags: Column, known: frozenset[str]) -> float:
    return sum(count for tag, count in tags.counts().items() if tag in known) / max(len(tags.ids), 1)


def _recognizes(sample: Lines, request: Request) -> bool:
    """Return whether the tokens have tags. `decode` must know the tags, since `Việt_Nam` is a word too."""
    lines = without_line_confidences(list(filter(None, sample.texts[:_SAMPLE_LINES])))
    if request.columns or not lines or not any(joiner in lines[0] for joiner in _JOINERS):
        return False
    tokens, offsets = split_words(lines)
    tags = _tags(tokens, _joiner_of(tokens))
    if request.expected is not None:
        known = request.expected.known | ({"_"} if request.expected.kept else set())
        return _share(tags, known) >= _LEAST_SHARE
    ends_in_labels = all(map(is_chunk_label, tokens.take(offsets[1:] - 1).counts())) and len(lines) > 1
    is_columns = np.ptp(np.diff(offsets)) == 0 and (ends_in_labels or "\t" in lines[0])
    return not is_columns and _share(tags, frozenset(tags.values)) >= _LEAST_SHARE


def _read(source: Input, request: Request) -> Iterator[Block]:
    """Yield a block for each batch. The first with tokens settles the joiner and what the tags are."""
    joiner, role, expected = "", "label", request.expected
    for batch in source.lines():
        tokens, offsets = split_words(without_line_confidences(batch.texts))
        if not joiner and len(tokens.ids):
            joiner = _joiner_of(tokens)
            inner = _tags(_words(tokens, joiner), joiner)
            if len(tokens.ids) > 2 and MISSING not in inner.ids:
                raise SearnError(
                    f"{batch.name}: every token has two tags or more, as in {tokens.values[0][:60]!r}; "
                    "keep one, or give each a column of its own"
                )
            if expected and not expected.kept and _share(_tags(tokens, joiner), expected.labels) < 0.5:
                role = "tag"  # they are tags for the model to read, and not old answers
        own = joiner or _JOINERS[0]
        forms, tags = _words(tokens, own), _tags(tokens, own)
        rows = owners(offsets)
        if expected is None:
            if len(untagged := np.flatnonzero(tags.ids == MISSING)):
                token = forms.take(untagged[:1]).strings()[0]
                raise SearnError(
                    f"{batch.where(rows[untagged[0]])}: {token[:60]!r} has no tag; write word{own}TAG"
                )
            offsets = np.unique(offsets)  # an empty line is no sentence to learn from
        columns = {"form": normalized(forms)}
        if request.wants_labels or role != "label":
            columns[role] = normalized(tags)
        yield TaggedBlock(build_corpus(batch, rows, offsets, columns, ("form", role)), forms, own)


def _lines(block: Block, answers: Answers, joiner: str) -> str:
    """Return the sentences with the answers' labels as their tags."""
    words = block.spellings.map(partial(with_references, characters=_BLANKS))
    labels = answers.columns.get(answers.label) or Column.missing(block.corpus.tokens)
    tags = labels.map(partial(with_references, characters=_BLANKS + joiner))
    return write_words([words, joiner, tags], block.corpus.offsets)


def _write(block: Block, answers: Answers) -> str:
    own = block.in_format("tagged")
    return own.annotated(answers) if own else _lines(block, answers, _JOINERS[0])


TAGGED = Format("tagged", _recognizes, _read, _write, "line", holds=lambda roles: roles[-1:])
