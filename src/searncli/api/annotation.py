"""Decode texts that a program holds in memory, and build their documents."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from searncli.api.documents import Document, Sentence, Span, Words
from searncli.data.chunks import SPAN_ROLES, Spans, is_layered, layers_of, outermost, read_all_spans
from searncli.data.confidences import CONFIDENCE, read_confidences
from searncli.data.corpus import Column, Corpus, ListName
from searncli.data.documents import SEPARATOR
from searncli.data.documents import Span as TypedSpan
from searncli.data.formats.blocks import Answers, Block
from searncli.data.formats.fields import normalized, with_plain_brackets
from searncli.data.formats.plain_text import TEXT
from searncli.data.formats.ptb import PTB
from searncli.data.sentence_lists import SentenceList
from searncli.data.trees import TREE, read_brackets
from searncli.pipeline.decoding.prediction import DecodingOptions, Prediction
from searncli.pipeline.model import Pipeline
from searncli.pipeline.prose import splitting_of
from searncli.pipeline.sentence_lists import for_model
from searncli.runtime.arrays import owners
from searncli.runtime.errors import SearnError
from searncli.search.protocols import has_bare_labels
from searncli.text.documents import TextSplitting
from searncli.text.splitter import split_text, with_words
from searncli.text.untokenized import sentence_among

_BATCH_LENGTH = 500_000  # characters of prose, or words, after which a batch takes no further text
_SURROGATE = re.compile(r"[\ud800-\udfff]")

Text = str | list[Any]  # prose, or the tokens of one sentence


class _Input(NamedTuple):
    """Some texts as sentences, and where each word lies."""

    texts: Sequence[str]  # [document]
    corpus: Corpus
    document_of: Sequence[int]  # [sentence]
    spellings: Column  # [word]; as the user wrote it
    starts: list[int]  # [word]; in its own document
    ends: list[int]


@dataclass(frozen=True)
class Annotator:
    """An annotator turns texts into documents with one model. Threads may share one."""

    model: Pipeline

    @cached_property
    def splitting(self) -> TextSplitting:
        return splitting_of(self.model)

    @cached_property
    def _bare(self) -> bool:
        return has_bare_labels(type(self.model.task), self.model.task.settings)

    @cached_property
    def translates(self) -> bool:
        """Whether a sentence's output is a line of text. A user's task of that kind lists no labels."""
        role = self.model.roles[-1]
        return role in ("translation", "output") and not self.model.labels[role]

    def stream(self, texts: Iterable[object], options: DecodingOptions, size: int) -> Iterator[Document]:
        """Yield the documents in order, and read at most `size` texts ahead."""
        done = 0
        for batch in _batches(texts, size):
            for _, run in groupby(batch, lambda text: isinstance(text, str)):
                documents = self.documents(list(run), options, "texts", done + 1)
                done += len(documents)
                yield from documents

    def documents(
        self, texts: Sequence[Any], options: DecodingOptions, name: str, first: int = 1
    ) -> list[Document]:
        """Decode texts that are all prose or all tokens. Messages call them `name`, counted from `first`."""
        is_split = not isinstance(texts[0], str)
        if is_split and name == "text":
            self._refuse_sentences(texts[0])
        given = (self._from_tokens if is_split else self._from_prose)(texts, ListName(name), first)
        role = self.model.roles[-1]
        documents = [Document(text, [], [], role, is_split, self.translates) for text in given.texts]
        if not given.corpus.tokens:
            return documents
        prediction = self.model.run(self.model.inputs(given.corpus, options), options)
        previous = -1
        for number, output in self._outputs(given, prediction):
            document = documents[given.document_of[number]]
            if number != previous:
                document.sentences.append(output if output.score is None else replace(output, nbest=[]))
                document.spans += output.spans
                previous = number
            if output.score is not None:
                document.sentences[-1].nbest.append(output)
        return documents

    def _refuse_sentences(self, tokens: Sequence[Any]) -> None:
        """Raise SearnError if what was given as one sentence's words is a list of texts."""
        sentence = sentence_among([each for each in tokens if isinstance(each, str)])
        if sentence is not None and not self._knows_spaced_words:
            raise SearnError(
                f"text: a list is read as the words of one sentence, and {sentence[:40]!r} is not a word; "
                "give a list of texts to model.pipe"
            )

    @cached_property
    def _knows_spaced_words(self) -> bool:
        return any(" " in word for word in self.model.words)

    def _from_prose(self, texts: Sequence[str], name: ListName, first: int) -> _Input:
        splitting = self.splitting
        split = split_text(SEPARATOR.join([*texts, ""]), splitting.splitter, splitting.wrapped)
        split = with_words(split, splitting.splitter)
        offsets = split.offsets if split.spelt_out is None else split.first_words[split.offsets]
        starts, ends = split.word_extents
        document_of = [0] * (len(offsets) - 1)
        if len(texts) > 1:
            origins = np.array([0, *accumulate(len(text) + len(SEPARATOR) for text in texts)])
            document = origins.searchsorted(starts, "right") - 1  # [word]
            starts, ends = starts - origins[document], ends - origins[document]
            document_of = document[offsets[:-1]].tolist()
            # A message names the text, and counts the sentences from that text's start.
            names: list[str] = [ListName(f"{name}, text {first + n}") for n in range(len(texts))]
            files, sentence = Column(names, document), owners(offsets)
            lines = sentence - sentence[document.searchsorted(document)] + 1
        else:
            lines = owners(offsets) + 1
            own = name if name == "text" else ListName(f"{name}, text {first}")
            files = Column([own], np.zeros(len(lines), np.int64))
        corpus = Corpus(offsets, {"form": with_plain_brackets(normalized(split.words))}, files, lines)
        return _Input(
            texts, splitting.as_seen(corpus), document_of, split.words, starts.tolist(), ends.tolist()
        )

    def _from_tokens(self, sentences: Sequence[list[Any]], name: ListName, first: int) -> _Input:
        listed = for_model(SentenceList(name, sentences, first=first), self.model)
        corpus = listed.tokens().without(["label"])
        texts, spellings, starts, ends = [], list[str](), list[int](), list[int]()
        for sentence in sentences:
            words = [token if isinstance(token, str) else token["form"] for token in sentence]
            bounds = [0, *accumulate(len(word) + 1 for word in words)]
            texts.append(" ".join(words))
            spellings += words
            starts += bounds[:-1]
            ends += [bound - 1 for bound in bounds[1:]]
        return _Input(texts, corpus, range(len(texts)), Column.of(spellings), starts, ends)

    def _outputs(self, given: _Input, prediction: Prediction) -> Iterator[tuple[int, Sentence]]:
        """Yield each output with the number of its sentence. A sentence with no words has none."""
        ranking, role = prediction.ranking, self.model.roles[-1]
        block = Block(given.corpus, given.spellings)
        block = block if ranking is None else block.repeated(ranking[0], "jsonl")
        outputs = block.corpus.with_columns(prediction.all_columns)
        columns = {name: each for name, each in prediction.all_columns.items() if name != CONFIDENCE}
        write = PTB.write if role == TREE else TEXT.write if columns[role].per_sentence else None
        lines = write(block, Answers(columns)).split("\n") if write else []
        values = {name: outermost(each).strings() for name, each in columns.items() if not each.per_sentence}
        has_confidences = CONFIDENCE in outputs.columns
        confidences = read_confidences(outputs.columns[CONFIDENCE]).tolist() if has_confidences else []
        spans = self._spans(outputs)
        numbers = range(len(outputs)) if ranking is None else ranking[0].tolist()
        firsts, spellings = given.corpus.offsets.tolist(), given.spellings.strings()
        for row, (start, end) in enumerate(pairwise(outputs.offsets.tolist())):
            if start == end:
                continue
            number = numbers[row]
            own, text = slice(firsts[number], firsts[number + 1]), given.texts[given.document_of[number]]
            starts, ends = given.starts[own], given.ends[own]
            labels = {name: each[start:end] for name, each in values.items()}
            words = Words(spellings[own], starts, ends, labels, confidences[start:end] or None)
            output = Sentence(text[starts[0] : ends[-1]], starts[0], ends[-1], words)
            while spans and spans[-1][0] < end:
                first, after, name, confidence = spans.pop()
                left, right, label, _ = TypedSpan.of_type(
                    starts[first - start], ends[after - 1 - start], name
                )
                output.spans.append(Span(text[left:right], left, right, label, confidence))
            if role == TREE:
                output.tree = lines[row]
            elif lines:
                output.translation = lines[row]
            if words.confidences:
                output.confidence = round(sum(words.confidences) / (end - start), 4)
            if ranking is not None:
                output.score = float(ranking[1][row])
            yield number, output

    def _spans(self, outputs: Corpus) -> list[tuple[int, int, str, float | None]]:
        """Return each span's first word, the word after its last, its type and its confidence, last first."""
        role = self.model.roles[-1]
        if role == TREE:
            phrases = read_brackets(outputs)
            spans = Spans(phrases.labels, phrases.start, phrases.end, phrases.label)
        elif role in SPAN_ROLES:
            spans = read_all_spans(outputs, role, self._bare)
        else:
            return []
        if CONFIDENCE not in outputs.columns:
            return [(*row, None) for row in reversed(spans.rows())]
        column = outputs.columns[CONFIDENCE]
        layers = layers_of(spans).tolist() if is_layered(column) else [0] * len(spans)
        words = {layer: read_confidences(column, layer).tolist() for layer in set(layers)}
        rows = zip(layers, spans.rows(), strict=True)
        return [(start, end, name, min(words[layer][start:end])) for layer, (start, end, name) in rows][::-1]


def text_of(value: object, where: str) -> Text:
    """Return an argument as prose or as a list of tokens, or raise SearnError if it is neither."""
    if isinstance(value, Document):
        return [token.text for token in value.tokens] if value._is_split else value.text
    if isinstance(value, str):
        if not value.isascii() and _SURROGATE.search(value):
            raise SearnError(f"{where}: this has half of a character, a lone surrogate; decode the text anew")
        return value
    if isinstance(value, bytes | bytearray | Mapping | set) or not isinstance(value, Iterable):
        raise SearnError(
            f"{where}: this is of type {type(value).__name__}; give a string, or a list of a sentence's words"
        )
    return list(value)


def _batches(values: Iterable[object], size: int) -> Iterator[list[Text]]:
    """Yield the texts in batches of at most `size`. Those before a faulty one come before its error."""
    batch: list[Text] = []
    length = 0
    for number, value in enumerate(values, 1):
        try:
            batch.append(text_of(value, f"texts, text {number}"))
        except SearnError:
            yield batch
            raise
        length += len(batch[-1])
        if len(batch) == size or length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    yield batch
