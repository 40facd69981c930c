"""The `dep` task."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.config import key
from searncli.data import MISSING, Column, Corpus, Layers
from searncli.data.dependencies import ROOT, UNKNOWN, read_heads, write_heads
from searncli.data.gaps import (
    PARTIAL_HELP,
    check_partial_targets,
    filled_in,
    masked,
    require_known,
    require_labels,
    with_gaps,
)
from searncli.features.templates import FeatureSchema, Template, parse_template_table
from searncli.io.formats.writing import TAG_FIELDS
from searncli.metrics.attachment import right_heads, score_attachment
from searncli.metrics.report import Report
from searncli.metrics.skipped import skipped_words
from searncli.metrics.tags import score_aligned_tags
from searncli.runtime.arrays import Bools, Floats, Ints, owners, run_sums
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables, checked_numbers, checked_strings
from searncli.search.checkable import CheckableTask, numbered_words
from searncli.search.protocols import (
    ChecksTruth,
    ChoosesSpace,
    Constrainable,
    HasPaperOracle,
    ItemizesErrors,
    LearnsProse,
    PartialLabels,
    PlacesStops,
    Usage,
)
from searncli.search.reading import LabelledWords
from searncli.search.task import Decision, Target, TaskInfo
from searncli.tasks.dependency import templates
from searncli.tasks.dependency.oracle import (
    LABEL_TIE_BREAK,
    ArcHybridOracle,
    PaperOracle,
    ParseOracle,
    ShiftReduceOracle,
)
from searncli.tasks.dependency.projectivity import LIFTED, UNSPECIFIED, Lowering, training_trees
from searncli.tasks.dependency.space import ArcHybrid, ShiftReduce
from searncli.tasks.dependency.state import COUNTS, FACTS, MOVE, MOVES, PLACES, Parse
from searncli.tasks.tagging.targets import RAW_HELP, tag_targets

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown

_METRICS = {"labeled": "las", "directed": "uas", "undirected": "undirected"}
# Each label of a lifted arc is a class, and a fit's time and memory grow with the classes. An arc whose label
# is outside these limits is lifted and never lowered.
_MOST_LIFTED_LABELS = 100
_LEAST_LIFTED_SHARE = 2e-5  # A label must be on this share of the arcs.
_SYSTEMS = ("arc-hybrid", "shift-reduce")
# Shift-reduce can still make an arc that it passed over, so it is more accurate where errors are many. Its
# oracle is slower, and more so the longer a sentence is. `space: auto` takes it within these limits.
_SMALL_TREEBANK, _SHORT_SENTENCE = 100_000, 300  # words
# The atoms that read the left dependents of the buffer's first word. Under shift-reduce it never has any.
_BUILT_IN_BUFFER = re.compile(r"b0l|b0\.lefts$")


@dataclass(frozen=True)
class DependencySettings:
    """The config keys of dependency parsing."""

    space: str = key(
        "auto",
        "The parser's transition system. `shift-reduce` is the one in *SEARN in Practice*. `auto` takes it "
        "for a treebank of up to 100,000 words with no sentence over 300, and else `arc-hybrid`, which "
        "trains twice as fast. If a template reads the dependents of `b0`, which only `arc-hybrid` "
        "gives it, that is the default.",
        choices=("auto", *_SYSTEMS),
    )
    loss: str = key(
        "labeled",
        "Which arcs SEARN counts as wrong. `labeled` needs the right head and relation, and `directed` only "
        "the right head. `undirected` accepts an arc in either direction, and needs `space: shift-reduce`.",
        choices=_METRICS,
    )
    punctuation: bool = key(True, "Whether punctuation is scored.", name="eval.punctuation")
    subtypes: bool = key(False, "Whether `nmod:poss` differs from `nmod` in scores.", name="eval.subtypes")
    target: tuple[str, ...] = key(
        (),
        "Further CoNLL-U columns to predict, in order, before the tree.",
        choices=TAG_FIELDS,
        name="data.target",
    )
    raw: bool = key(True, RAW_HELP, name="data.raw")
    partial: bool = key(False, PARTIAL_HELP, name="data.partial")

    def __post_init__(self) -> None:
        check_partial_targets(self.partial, self.target)
        if (self.space, self.loss) == ("arc-hybrid", "undirected"):
            raise SearnError("arc-hybrid has no exact oracle for loss=undirected; set space=shift-reduce")


class Dependencies(
    CheckableTask[Parse],
    ChecksTruth,
    ChoosesSpace,
    Constrainable,
    HasPaperOracle,
    ItemizesErrors,
    LearnsProse,
    PartialLabels,
    PlacesStops,
):
    """Builds a labelled dependency tree by transitions."""

    info = TaskInfo(
        DependencySettings,
        output_formats=("conllu", "columns", "csv"),
        methods=("searn", "arc-factored"),
        reader=LabelledWords(
            "CoNLL-U or CoNLL-X with heads, or Malt-TAB (form, tag, head, and perhaps a label)"
        ),
        tags=("upos", "xpos"),
        optional=("lemma", "feats"),
        labels_words=True,
        pool_words=250_000,
    )
    check_lengths = (5, 6)

    def __init__(self, settings: DependencySettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.labels, self.metric = checked_strings(tables, "labels"), _METRICS[settings.loss]
        self.legal_labels = checked_numbers(tables, "legal_labels", np.bool_, 2, len(self.labels))
        if not self.legal_labels.any(axis=1).all():
            raise ValueError("the table legal_labels allows no label for the root, or for other words")
        self._system = (
            checked_strings(tables, "system", fewest=1)[0] if settings.space == "auto" else settings.space
        )
        if self._system not in _SYSTEMS:
            raise ValueError(f"there is no transition system {self._system!r}")
        self.lowering = Lowering(self.labels)
        names = [label.replace(LIFTED, "↑") for label in self.labels]
        self.decisions = [
            Decision(
                "move",
                MOVES,
                focus=("s1", "s0", "b0", "b0+1"),
                encoded=("s2", "s1", "s0", "b0", "b0+1"),
                writes=[move != "shift" for move in MOVES],
            ),
            Decision("label", names, focus=("side", "h", "d")),
        ]
        self.schema = FeatureSchema(
            dict.fromkeys(PLACES, 1), {"label": names, "lefts": COUNTS, "rights": COUNTS}, FACTS
        )

    @property
    def space(self) -> str:
        return self._system

    @classmethod
    def default_space(cls, settings: DependencySettings, usage: Usage) -> str:
        """Return `auto`, unless the user's templates read what only arc-hybrid builds."""
        needs_hybrid = any(_BUILT_IN_BUFFER.match(atom) for template in usage.templates for atom in template)
        return "arc-hybrid" if needs_hybrid and settings.loss != "undirected" else "auto"

    @classmethod
    def defaults(cls, settings: DependencySettings, preset: str) -> Mapping[str, Any]:
        if preset == "classic":
            # Rolling out every label of every arc would take hours, and the report itself approximates here.
            start = "report" if settings.space == "shift-reduce" else "optimal"
            return {"space": "shift-reduce", "searn.start": start, "searn.rollout": "optimal"}
        return {"tags": "predicted", "liblinear.c": 0.025, "features.min_count": 2}

    @classmethod
    def targets(cls, settings: DependencySettings) -> Sequence[Target]:
        tree = Target(("head", "deprel"), count_labels=_count_relations)
        return [*tag_targets(settings.target, cls.info.tags, learned_by="pos"), tree]

    @classmethod
    def learns_prose(cls, settings: DependencySettings) -> bool:
        return settings.raw

    @classmethod
    def is_partial(cls, settings: DependencySettings) -> bool:
        return settings.partial

    @classmethod
    def check_truth(cls, settings: DependencySettings, roles: Sequence[str], truth: Corpus) -> None:
        if not settings.partial:
            require_labels(with_gaps(truth, ["head"]), "head")
        read_heads(truth, settings.partial)

    @classmethod
    def prepare(cls, settings: DependencySettings, roles: Sequence[str], truth: Corpus) -> Tables:
        heads, arcs = training_trees(truth, settings.partial)
        if not arcs.counts():  # a treebank without relations
            arcs = arcs.filled()
        counts = Counter(arcs.take(np.flatnonzero(heads >= 0)).counts())
        common = [label for label, count in counts.most_common() if count >= _LEAST_LIFTED_SHARE * len(heads)]
        lifted = [label for label in common if LIFTED in label][:_MOST_LIFTED_LABELS]
        of_roots = set(arcs.take(np.flatnonzero(heads == ROOT)).counts())
        if not of_roots:
            raise SearnError(
                f"{truth.files.values[0]}: no root is given with its relation; label at least one"
            )
        of_others = {*lifted, *(label.partition(LIFTED)[0] for label in counts)}
        of_others |= arcs.take(np.flatnonzero(heads == UNKNOWN)).counts().keys() - of_roots
        if not of_others:  # every sentence has one word
            of_others = {"_" if of_roots == {"_"} else UNSPECIFIED}
        labels = sorted(of_roots | of_others)
        legal = np.array([[label in allowed for label in labels] for allowed in (of_others, of_roots)])
        chosen = {"system": [_best_system(settings, truth)]} if settings.space == "auto" else {}
        return {"labels": labels, "legal_labels": legal, **chosen}

    def output_labels(self) -> Sequence[str]:
        return [label.partition(LIFTED)[0] for label in self.labels]

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        if decision == MOVE:
            own = templates.ARC_HYBRID if self.space == "arc-hybrid" else templates.SHIFT_REDUCE
            main, other, feats = templates.MOVE + own, templates.MOVE_OTHER, templates.MOVE_FEATS
        else:
            main, other, feats = templates.LABEL, templates.LABEL_OTHER, templates.LABEL_FEATS
        tags = tags or ["norm.suffix2"]  # the nearest thing to a tag that bare words have
        main += feats if "feats" in others else ""
        further = (other.format(o=column, c=tags[0]) for column in (*tags[1:-1], *others))
        return parse_template_table(main.format(t=tags[-1], c=tags[0]), *further)

    def start(self, corpus: Corpus) -> Parse:
        space = ArcHybrid if self.space == "arc-hybrid" else ShiftReduce
        return Parse.start(self, space(self.legal_labels), corpus)

    def output(self, state: Parse) -> Layers:
        heads = self.lowering.heads(state.head, state.label, state.cells)
        return {"head": write_heads(heads), "deprel": self.lowering.relations(state.label)}

    def with_stops(self, output: Corpus, stops: Bools) -> Layers:
        """Attach each stop to its sentence's root, as Universal Dependencies does."""
        heads, sentence = read_heads(output), owners(output.offsets)
        roots, root_of = np.flatnonzero((heads == ROOT) & ~stops), np.zeros(len(output), np.int64)
        root_of[sentence[roots]] = roots - output.offsets[sentence[roots]]
        relations = output.column("deprel")
        punct = Column(["punct"], np.where(relations.ids == MISSING, MISSING, 0))
        return {
            "head": write_heads(np.where(stops, root_of[sentence], heads)),
            "deprel": filled_in(masked(relations, ~stops), punct),
        }

    def oracle(self, truth: Corpus) -> ParseOracle:
        return self._oracle(self._exact_oracle_type, truth, self.settings.loss, self.settings.partial)

    def partial_oracle(self, given: Corpus) -> ParseOracle:
        oracle = self._oracle(self._exact_oracle_type, given, "labeled", partial=True)
        only_roots = np.isin(oracle.labels, np.flatnonzero(~self.legal_labels[0]))
        oracle.heads[only_roots & (oracle.heads == UNKNOWN)] = ROOT
        return oracle

    def check_given(self, given: Corpus) -> None:
        read_heads(given, partial=True)
        require_known(given, "deprel", (label for label in self.labels if LIFTED not in label))

    def with_given(self, given: Corpus, predicted: Layers) -> Layers:
        from searncli.tasks.dependency.given import with_given_arcs

        return with_given_arcs(given, predicted)

    @property
    def _exact_oracle_type(self) -> type[ParseOracle]:
        return ArcHybridOracle if self.space == "arc-hybrid" else ShiftReduceOracle

    def paper_oracle(self, truth: Corpus) -> ParseOracle:
        if self.space != "shift-reduce":
            raise SearnError("the report's equation 5 is for its own transitions; set space=shift-reduce")
        if self.settings.partial:
            raise SearnError("the report's equation 5 needs every head; set searn.start=optimal")
        return self._oracle(PaperOracle, truth, self.settings.loss, partial=False)

    def _oracle(self, kind: type[ParseOracle], truth: Corpus, loss: str, partial: bool) -> ParseOracle:
        heads, arcs = training_trees(truth, partial)
        numbers = {label: number for number, label in enumerate(self.labels)}
        labels = arcs.encode(numbers)
        plain = arcs.map(lambda label: label.partition(LIFTED)[0]).encode(numbers)
        labels = np.where(arcs.ids == MISSING, UNKNOWN, np.where(labels == MISSING, plain, labels))
        return kind(truth.offsets, heads, labels, loss)

    def constraint_labels(self) -> Mapping[str, Sequence[int]]:
        """Return the labels that count as each relation, which include its subtypes.

        Lifted labels are left out, since no finished tree has one.
        """
        counted: dict[str, list[int]] = {}
        for number, label in enumerate(self.labels):
            if LIFTED not in label:
                for name in {label, label.partition(":")[0]}:
                    counted.setdefault(name, []).append(number)
        return counted

    @classmethod
    def score(
        cls, settings: DependencySettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        report = score_attachment(gold, predicted, settings.punctuation, settings.subtypes, settings.partial)
        skipped = skipped_words(predicted, ["head"])
        tags = {
            role: score_aligned_tags(gold, predicted, [role], skipped, settings.partial).value("accuracy")
            for role in roles
            if role in TAG_FIELDS
        }
        return replace(report, metrics=report.metrics | tags)

    @classmethod
    def itemize(
        cls, settings: DependencySettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_arcs

        metric = _METRICS[settings.loss]
        return itemize_arcs(
            gold, predicted, metric, settings.punctuation, settings.subtypes, settings.partial
        )

    @classmethod
    def check_tables(cls, settings: DependencySettings, roles: Sequence[str], truth: Corpus) -> Tables:
        """Check the system of large treebanks under `space: auto`, although the check's own data is small."""
        system = "shift-reduce" if settings.loss == "undirected" else "arc-hybrid"
        return {**cls.prepare(settings, roles, truth), "system": [system]}

    @classmethod
    def check_truths(
        cls, settings: DependencySettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        """Return every projective tree of this length.

        Labels just alternate, since no move's cost depends on which of them is true.
        """
        trees = [tree for root in range(length) for tree in _trees(0, root, length, ROOT)]
        heads = [[str(head + 1) for head in tree] for tree in trees]
        labels = [
            ["root" if head == ROOT else "ab"[word % 2] for word, head in enumerate(tree)] for tree in trees
        ]
        return numbered_words({"head": heads, "deprel": labels})

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold, loss = truth.take(sentences), self.settings.loss
        directed, undirected = right_heads(
            read_heads(gold), read_heads(gold.with_layers(output)), gold.offsets
        )
        relations = Column.concatenate([gold.column("deprel"), output["deprel"].column]).ids.reshape(2, -1)
        wrong_heads = run_sums(~undirected if loss == "undirected" else ~directed, gold.offsets)
        wrong_relations = run_sums(directed & (relations[0] != relations[1]), gold.offsets)
        return wrong_heads + (1.0 if loss == "labeled" else LABEL_TIE_BREAK) * wrong_relations


def _count_relations(truth: Corpus) -> int:
    return len(truth.column("deprel").counts())


def _trees(start: int, root: int, end: int, head: int) -> Iterator[tuple[int, ...]]:
    """Yield the heads of the words `start` to `end` in each projective tree with `root` under `head`."""
    for left, right in product(_forests(start, root, root), _forests(root + 1, end, root)):
        yield (*left, head, *right)


def _forests(start: int, end: int, head: int) -> Iterator[tuple[int, ...]]:
    """Yield the heads of the words `start` to `end` in each sequence of subtrees that depend on `head`."""
    if start == end:
        yield ()
    for split in range(start + 1, end + 1):
        for root in range(start, split):
            for first, rest in product(_trees(start, root, split, head), _forests(split, end, head)):
                yield (*first, *rest)


def _best_system(settings: DependencySettings, truth: Corpus) -> str:
    is_small = truth.tokens <= _SMALL_TREEBANK and truth.lengths.max() <= _SHORT_SENTENCE
    return "shift-reduce" if is_small or settings.loss == "undirected" else "arc-hybrid"
