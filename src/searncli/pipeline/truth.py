"""Read a task's labelled data, and put its columns under the roles that the task predicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from searncli.data.corpus import Column, Corpus
from searncli.data.formats.reading import Labelled, Reading
from searncli.data.gaps import with_gaps
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.errors import SearnError
from searncli.search.protocols import FindsSpans, is_partial
from searncli.search.reading import Purpose, ReadRequest
from searncli.search.task import Task

if TYPE_CHECKING:
    from searncli.data.sentence_lists import SentenceList

Source: TypeAlias = "Sequence[str] | SentenceList"  # paths, or sentences in memory


@dataclass(frozen=True)
class TruthReader:
    """Reads labelled data for one task under one set of settings."""

    task: type[Task[Any]]
    settings: Any  # the task's own
    reading: Reading
    merges: bool = True  # whether the training documents that have one text become one document

    @classmethod
    def of(cls, resolved: ResolvedConfig, *, tokens: bool = False) -> "TruthReader":
        """Return the reader for a config.

        With `tokens`, CoNLL-U is read with the columns of `data.tokens`, which say how its text was written.
        """
        return cls(resolved.task, resolved.task_settings, replace(resolved.data.reading, tokens=tokens))

    @property
    def roles(self) -> list[str]:
        return [role for target in self.task.targets(self.settings) for role in target.roles]

    def read(self, source: Source, purpose: Purpose, references: Sequence[str] = ()) -> Corpus:
        """Read the data, with its answers under the task's roles. Documents are split as training would."""
        data = self.read_labelled(source, purpose, references)
        if isinstance(data, Corpus):
            return data
        from searncli.text.documents import TextSplitting, labelled_corpus
        from searncli.text.span_splitter import SpanSplitter

        splitter = SpanSplitter.learn([each for each in data if not each.rejected])
        return labelled_corpus(data, TextSplitting(splitter, splitter.wrapped), self.roles[-1], to_learn=True)

    def read_labelled(self, source: Source, purpose: Purpose, references: Sequence[str] = ()) -> Labelled:
        """Read the data as documents with spans, or as a corpus with its answers under the task's roles."""
        earlier = tuple(role for target in self.task.targets(self.settings)[:-1] for role in target.roles)
        reading = replace(self.reading, merges=self.merges and purpose == "train", places=purpose == "gold")
        request = ReadRequest(purpose, self.settings, reading, references, earlier, tuple(self.roles))
        reader = self.task.info.reader
        if isinstance(source, Sequence):
            corpus = reader.read_files(source, request)
        elif references:
            raise SearnError(
                f"{source.name}: references go with a file; put a list of translations in each pair"
            )
        else:
            corpus = reader.read_sentences(source, request)
        if isinstance(corpus, Corpus):
            return self.with_roles(self._as_prediction(corpus) if purpose == "predicted" else corpus)
        if not issubclass(self.task, FindsSpans):
            raise SearnError(
                f"{corpus[0].file}: these documents have spans, which are for --task ner or chunk; "
                f"this task reads {reader.description}"
            )
        if purpose == "train" and self.task.has_bare_labels(self.settings):
            raise SearnError(f"{corpus[0].file}: documents have spans and no labels; remove data.scheme")
        return corpus

    def _as_prediction(self, corpus: Corpus) -> Corpus:
        """Give `_` for each role to an output in which every sentence was skipped."""
        *earlier, last = (target.roles[0] for target in self.task.targets(self.settings))
        if not corpus.tokens or not corpus.columns.keys().isdisjoint(self.roles):
            return corpus
        labels = corpus.column("label").counts().keys() - {"_"}
        if labels and earlier:
            raise SearnError(
                f"{corpus.name}: this has one label for each word, and none for {', '.join(earlier)}, since "
                f"tagged text holds only the last target; score {last} alone, or decode with "
                "--output-format conllu"
            )
        if labels or (corpus.layout and "label" not in corpus.layout):
            return corpus
        blank = Column.of(["_"] * corpus.tokens)
        return corpus.without(["label"]).with_columns(dict.fromkeys(self.roles, blank))

    def with_roles(self, corpus: Corpus) -> Corpus:
        """Rename `label` to the task's last role, and raise SearnError if a target's first role is absent."""
        if is_partial(self.task, self.settings):
            corpus = with_gaps(corpus, ["label", *self.roles])
        name = corpus.files.values[0]
        if "label" in corpus.columns:
            last = self.roles[-1]
            if last in corpus.columns:
                raise SearnError(f"{name}: the label is this task's {last}; give the other column a new name")
            columns = {last if role == "label" else role: each for role, each in corpus.columns.items()}
            corpus = replace(corpus, columns=columns)
        for target in self.task.targets(self.settings):
            if target.roles[0] not in corpus.columns:
                found = ", ".join(corpus.layout or (each for each in corpus.columns if each[0] != "_"))
                raise SearnError(
                    f"{name}: no word has a value for {target.roles[0]}, only for {found}; "
                    f"this task reads {self.task.info.reader.description}"
                )
        return corpus
