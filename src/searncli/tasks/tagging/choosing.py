"""Tagging with too many labels for a classifier each: a word's moves are the candidates on its shortlist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product, starmap
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from searncli.data import MISSING, Column, Corpus, Layers
from searncli.data.gaps import filled_in
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.metrics.report import Report
from searncli.metrics.tags import score_tags, wrong_tokens
from searncli.runtime.arrays import Floats, Ints, offsets_of, owners, ranges, run_sums, select_runs
from searncli.runtime.random import seeds_of
from searncli.runtime.tables import Tables, checked_strings
from searncli.search.checkable import CheckableTask, numbered_words
from searncli.search.oracle import Oracle
from searncli.search.protocols import AdaptsTemplates, Annotates, NamesCandidates, PartialLabels
from searncli.search.state import LegalActions
from searncli.search.task import Decision, Target
from searncli.tasks.tagging import scripts
from searncli.tasks.tagging._candidates import merged
from searncli.tasks.tagging.shortlists import LENGTH, SOURCES, Shortlists, pairs_of, tagged_words
from searncli.tasks.tagging.space import FromShortlists
from searncli.tasks.tagging.state import Labelling
from searncli.tasks.tagging.targets import tag_targets
from searncli.tasks.tagging.task import Tagging, TaggingSettings
from searncli.tasks.true_losses import loss_of_errors

# In training, these columns carry the words' held-out shortlists to the states: one for each source and rank.
_LIST_COLUMNS = [f"_{source}{rank + 1}" for source in SOURCES for rank in range(LENGTH)]
# A candidate has one of these ranks in each source's list.
_RANKS = [*map(str, range(1, LENGTH + 1)), "absent", "unseen"]
_REMEMBERED_WORDS = 100_000
_Merged = tuple[list[int], list[str], bytes]

_EVIDENCE = """
    by_tagged_word | by_word | by_suffix4 | by_suffix3 | by_suffix2 | by_tags | by_tagged_word by_word
    by_tagged_word by_suffix4 | by_word by_suffix4 by_suffix3 | by_word by_suffix2 by_tags
    choice | choice by_tagged_word by_word | choice w.norm | choice w.norm.suffix1 | choice w.norm.suffix2
    choice w.norm.suffix3 | choice w.case w-1.case | choice w-1.norm | choice w+1.norm
"""
_SPELLING = "choice w.norm.suffix4 | choice w.norm.suffix5 | choice w.norm.prefix2 | choice w.shape"
_CONTEXT = """
    choice w-2.norm | choice w+2.norm | choice w-3.norm | choice w-1.label | choice w-2.label
    choice w-1.norm w.norm | choice w.norm w+1.norm
"""
_TAG = """
    choice w.{0} | choice w.{0} w.norm | choice w.{0} w.norm.suffix2 | choice w.{0} w.case
    choice w.{0} w-1.{0} | choice w.{0} w+1.{0} | by_tagged_word by_word w.{0}
"""
_TAG_CONTEXT = "choice w-2.{0} w-1.{0} | choice w+1.{0} w+2.{0} | choice w-3.{0} w-2.{0}"


@dataclass(frozen=True)
class Candidates:
    """The candidate labels of every word in a corpus. No two candidates of a word give the same result."""

    offsets: Ints  # [word + 1]
    keys: Ints  # [candidate]; word * number of labels + label, in ascending order
    results: Column  # [candidate]; the value that it would output, such as a lemma
    ranks: NDArray[np.int8]  # [candidate, source]; an index into _RANKS


@dataclass
class Choice(Labelling):
    """A tagging state in which a word's legal moves are the numbers of the labels on its shortlist."""

    candidates: Candidates

    def find(self, rows: Ints, moves: Ints) -> Ints:
        """Return each move's index in `candidates`."""
        return self._find(self.first_tokens[self.sentence[rows]] + self.position[rows], moves)

    def chosen(self, rows: Ints | None = None) -> Ints:
        """Return the candidates that these rows, or else all, have chosen so far, end to end."""
        rows = np.arange(len(self)) if rows is None else rows
        return self._find(
            ranges(self.first_tokens[self.sentence[rows]], self.position[rows]), self.decided(rows)
        )

    def _find(self, tokens: Ints, labels: Ints) -> Ints:
        return np.searchsorted(self.candidates.keys, tokens * self.space.classes + labels)


class ChoiceOracle(Oracle[Choice]):
    """The oracle of shortlist tagging, which is exact under Hamming loss and under 0-1 loss.

    If a word's true value is missing, all its candidates count as right.
    """

    def __init__(self, truth: Column, offsets: Ints, loss: str) -> None:
        self.truth, self.offsets, self.zero_one = truth, offsets, loss == "zero-one"
        self._numbers = {value: number for number, value in enumerate(truth.values)}
        self._cached_wrong: tuple[Candidates, Ints] | None = None

    def loss(self, state: Choice) -> Floats:
        truth = self.truth.take(select_runs(self.offsets, state.sentence)[1]).strings("")
        pairs = zip(truth, state.candidates.results.take(state.chosen()).strings(), strict=True)
        wrong = run_sums(np.array([true not in ("", found) for true, found in pairs], bool), state.cells)
        return (np.minimum(wrong, 1) if self.zero_one else wrong).astype(np.float64)

    def costs(self, state: Choice, actions: LegalActions) -> Floats:
        rows, wrong = actions.rows, self._wrong_candidates(state)
        costs = wrong[state.find(rows[actions.owner], actions.moves)]
        if self.zero_one:  # all is lost after a mistake, or before a word that has no right candidate
            made = wrong[state.chosen(rows)]
            hopeless = run_sums(np.minimum.reduceat(wrong, state.candidates.offsets[:-1]), self.offsets)
            lost = run_sums(made, offsets_of(state.position[rows])) + hopeless[state.sentence[rows]]
            costs = costs | (lost > 0)[actions.owner]
        return costs.astype(np.float64)

    def _wrong_candidates(self, state: Choice) -> Ints:
        """Return 1 for each candidate whose result is wrong, and 0 for the others."""
        if self._cached_wrong is None or self._cached_wrong[0] is not state.candidates:
            found = state.candidates
            truth = self.truth.ids[found.keys // state.space.classes]
            wrong = (truth != MISSING) & (found.results.encode(self._numbers) != truth)
            self._cached_wrong = found, wrong.astype(np.int64)
        return self._cached_wrong[1]


class Choosing(CheckableTask[Choice], AdaptsTemplates, Annotates, NamesCandidates, PartialLabels):
    """Chooses each word's label from its shortlist. The labels are the values of the target column."""

    info = replace(Tagging.info, methods=("searn",))
    metric = "accuracy"
    fallback: ClassVar[str] = "_"  # the label that suits any word

    def __init__(self, settings: TaggingSettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.labels = checked_strings(tables, "labels")
        self._fallback = self.labels.index(self.fallback)
        self._shortlists = Shortlists(tables, len(self.labels))
        self.needs = self._shortlists.tags
        self._remembered: dict[tuple[str, str], _Merged] = {}
        self._names = names = self._display_names(self.labels)
        self.decisions = [Decision("label", None, encoded=())]  # a word's candidates would share its vector
        self.schema = FeatureSchema(
            {"w": 1}, {"label": names}, {"choice": names, **dict.fromkeys(SOURCES, _RANKS)}
        )

    @classmethod
    def targets(cls, settings: TaggingSettings) -> Sequence[Target]:
        return tag_targets(settings.target)

    @classmethod
    def prepare(cls, settings: TaggingSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        own = cls._true_labels(truth, roles[0])
        labels = sorted({cls.fallback, *own.counts()})
        numbers = own.encode({label: number for number, label in enumerate(labels)})
        tags = [role for role in ("upos", "xpos", "tag") if role in truth.layers and role not in roles]
        return {"labels": labels, **Shortlists.prepare(truth, tags, numbers, len(labels))}

    def annotate(self, corpus: Corpus, *, training: bool) -> Mapping[str, Column]:
        """Return each word's held-out shortlists in training. In decoding, `start` looks them up itself."""
        if not training:
            return {}
        truth = self._true_labels(corpus, self.roles[0]).encode(self._numbers)
        lists = self._shortlists.held_out(corpus, truth).reshape(corpus.tokens, len(_LIST_COLUMNS))
        return {
            name: Column(self.labels, ids.astype(np.int64))
            for name, ids in zip(_LIST_COLUMNS, lists.T, strict=True)
        }

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    def output_labels(self) -> Sequence[str]:
        return self.labels

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        return parse_template_table(
            _EVIDENCE, _CONTEXT, *map(f"{_TAG}{_TAG_CONTEXT}".format, [*tags, *others])
        )

    def adapt_template(self, decision: int, template: Template) -> Template:
        """Add the atom `choice` to a template that says nothing about the candidate.

        Otherwise all of a word's candidates would share the feature, and it could not tell them apart.
        """
        ignores_candidate = template and self.schema.facts.keys().isdisjoint(template)
        return ["choice", *template] if ignores_candidate else template

    def start(self, corpus: Corpus) -> Choice:
        if _LIST_COLUMNS[0] in corpus.layers:
            form, held_out = (
                corpus.column("form"),
                [corpus.column(x).encode(self._numbers) for x in _LIST_COLUMNS],
            )
            lists = np.stack(held_out, axis=1, dtype=np.int32)
            examples, types = _distinct_rows([form.ids, *held_out])
            own = list(
                map(self._merged, map(np.ndarray.tobytes, lists[examples]), form.take(examples).strings())
            )
        else:
            pairs, types = tagged_words(corpus, self.needs)
            own = list(starmap(self.candidates_of, pairs))
        labels, results, ranks = zip(*own, strict=True) if own else ((), (), ())
        offsets, places = select_runs(offsets_of(np.fromiter(map(len, labels), np.int64, len(labels))), types)
        label = np.fromiter(chain.from_iterable(labels), np.int64)[places]
        found = Candidates(
            offsets,
            owners(offsets) * len(self.labels) + label,
            Column.of(chain.from_iterable(results)).take(places),
            np.frombuffer(b"".join(ranks), np.int8).reshape(-1, len(SOURCES))[places],
        )
        return Choice.start(
            self, FromShortlists(len(self.labels), offsets, label, found.ranks), corpus, candidates=found
        )

    def candidates_of(self, word: str, tags: str) -> _Merged:
        """Return a word's candidates, as `merged` does. Its tags are joined as by `tagged_words`."""
        if (found := self._remembered.get((word, tags))) is None:
            if len(self._remembered) >= _REMEMBERED_WORDS:
                self._remembered.clear()
            found = self._remembered[word, tags] = self._merged(self._shortlists.look_up(word, tags), word)
        return found

    def _merged(self, lists: bytes, word: str) -> _Merged:
        return merged(lists, LENGTH, self._fallback, self._result, word)

    def output(self, state: Choice) -> Layers:
        return {self.roles[0]: state.candidates.results.take(state.chosen())}

    def oracle(self, truth: Corpus) -> ChoiceOracle:
        return ChoiceOracle(self._true_outputs(truth, self.roles[0]), truth.offsets, self.loss)

    def partial_oracle(self, given: Corpus) -> ChoiceOracle:
        return ChoiceOracle(given.column(self.roles[0]), given.offsets, "hamming")

    def check_given(self, given: Corpus) -> None:
        """Any value can be kept, even one that is not on its word's shortlist."""

    def with_given(self, given: Corpus, predicted: Layers) -> Layers:
        return {role: filled_in(given.column(role), each.column) for role, each in predicted.items()}

    @classmethod
    def score(
        cls, settings: TaggingSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        return score_tags(gold, predicted, *roles)

    @classmethod
    def check_truths(
        cls, settings: TaggingSettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        ends = product("ab", repeat=length)
        return numbered_words({roles[0]: [[f"w{n}{end}" for n, end in enumerate(each, 1)] for each in ends]})

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold = truth.take(sentences)
        return loss_of_errors(wrong_tokens(gold, gold.with_layers(output), self.roles[0]), self.loss)

    @property
    def loss(self) -> str:
        """Return the name of the loss that training minimises."""
        return str(self.settings.loss)

    def candidate_name(self, decision: int, move: int) -> str:
        return self._names[move]

    @classmethod
    def _true_outputs(cls, corpus: Corpus, role: str) -> Column:
        """Return the true output of each word."""
        return corpus.column(role).filled()

    @classmethod
    def _true_labels(cls, corpus: Corpus, role: str) -> Column:
        """Return the label that would give each word its true output."""
        return cls._true_outputs(corpus, role)

    def _display_names(self, labels: list[str]) -> list[str]:
        """Return the labels as they are shown to people."""
        return labels

    def _result(self, label: int, word: str) -> str | None:
        """Return the output that a label gives for a word, or None if it does not apply."""
        return self.labels[label]


class Lemmatizing(Choosing):
    """Chooses each word's lemma. Its labels are edit scripts, which turn a word into its lemma."""

    fallback = scripts.UNCHANGED
    cases: ClassVar[tuple[str, ...]] = tuple(scripts.CASES)

    def output_labels(self) -> Sequence[str]:
        return ()

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        return parse_template_table(_EVIDENCE, _SPELLING, *map(_TAG.format, [*tags, *others]))

    @classmethod
    def _true_outputs(cls, corpus: Corpus, role: str) -> Column:
        return corpus.column(role)

    @classmethod
    def _true_labels(cls, corpus: Corpus, role: str) -> Column:
        truth = corpus.column(role)
        pairs, places = pairs_of(corpus.column("form"), truth.ids - MISSING, len(truth.values) + 1)
        return Column.of(
            [scripts.script_of(word, truth.values[n - 1], cls.cases) if n else None for word, n in pairs]
        ).take(places)

    def _display_names(self, labels: list[str]) -> list[str]:
        if not all(map(scripts.is_script, labels)):
            raise ValueError("a label is no edit script")
        return list(map(scripts.spelt, labels))

    def _result(self, label: int, word: str) -> str | None:
        return scripts.applied(self.labels[label], word)


def _distinct_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Return the index of one example of each distinct row, and for each row the number of its example."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column, factor in zip(columns, seeds_of(0, np.arange(len(columns))), strict=True):
        hashes += column.astype(np.uint64) * factor
    _, examples, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    return examples, kinds
