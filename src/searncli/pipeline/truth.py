"""Labelled data, with its columns under the roles that a task predicts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from searncli.data.casing import TAG_ROLES, recased, telling_counts
from searncli.data.corpus import Corpus
from searncli.data.formats.reading import Reading
from searncli.data.formats.writing import TAG_FIELDS
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.errors import SearnError, log
from searncli.search.task import Purpose, Task

if TYPE_CHECKING:
    from searncli.data.sentence_lists import SentenceList

Source: TypeAlias = "Sequence[str] | SentenceList"  # paths, or sentences in memory
_FEWEST_LABELS, _LEAST_SHARED = (
    10,
    0.1,
)  # to judge a column by, and the share of them that the gold should have


def read_truth(
    source: Source,
    resolved: ResolvedConfig,
    purpose: Purpose,
    references: Sequence[str] = (),
    *,
    tokens: bool = False,
) -> Corpus:
    """`tokens` adds the columns of `corpus.tokens` to CoNLL-U."""
    reading = replace(resolved.data.reading, tokens=tokens)
    corpus = read_source(resolved.task, resolved.task_settings, source, reading, purpose, references)
    return with_roles(corpus, resolved.task, resolved.targets)


def read_source(
    task: type[Task[Any]],
    settings: Any,
    source: Source,
    reading: Reading,
    purpose: Purpose,
    references: Sequence[str] = (),
) -> Corpus:
    if isinstance(source, Sequence):
        return task.read(settings, source, reading, purpose, references)
    if references:
        raise SearnError(f"{source.name}: references go with a file; put a list of translations in each pair")
    return task.read_sentences(settings, source, purpose)


def cased(guess: Corpus, truth: Corpus, roles: Sequence[str]) -> Corpus:
    """With tags and relations in the gold's case. The scorer of chunks sees to theirs."""
    return recased(guess, truth, [role for role in roles if role in TAG_ROLES])


def warn_if_misread(guess: Corpus, truth: Corpus, roles: Sequence[str]) -> None:
    """A column file does not say which target each of its columns holds."""
    for role in [role for role in roles if role in TAG_FIELDS and guess.layout]:
        counts, gold = (
            telling_counts(guess.column(role)),
            {each.lower() for each in truth.column(role).counts()},
        )
        total, shared = sum(counts.values()), sum(n for label, n in counts.items() if label.lower() in gold)
        if total >= _FEWEST_LABELS and shared < _LEAST_SHARED * total:
            log.warning(
                "%s: next to none of the labels read as %s (%s...) are among the gold's; "
                "set data.target to all that the model predicts, in its order",
                guess.files.values[0],
                role,
                " ".join(list(counts)[:4]),
            )
            return


def with_roles(corpus: Corpus, task: type[Task[Any]], targets: Sequence[Sequence[str]]) -> Corpus:
    """The first role of each stage must be there."""
    name = corpus.files.values[0]
    if "label" in corpus.columns:
        last = targets[-1][-1]
        if last in corpus.columns:
            raise SearnError(f"{name}: the label is this task's {last}; give the other column a new name")
        columns = {last if role == "label" else role: each for role, each in corpus.columns.items()}
        corpus = replace(corpus, columns=columns)
    for role, *_ in targets:
        if role not in corpus.columns:
            found = ", ".join(corpus.layout or (each for each in corpus.columns if each[0] != "_"))
            raise SearnError(
                f"{name}: no word has a value for {role}, only for {found}; "
                f"this task reads {task.labelled_data}"
            )
    return corpus
