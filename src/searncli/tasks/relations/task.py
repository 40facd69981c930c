"""The `rel` task. `ner` finds the spans, and this stage links them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.config import key
from searncli.data import Column, Corpus, Layers, Links, SpanLayer, Spans
from searncli.data.chunks import read_span_layer, span_layer
from searncli.data.layers import RELATIONS
from searncli.features.settings import split_roles
from searncli.features.templates import Template, parse_template_table
from searncli.io.formats.contract import TOOL_FORMATS
from searncli.metrics.relations import compared_links, links_of, relation_counts, score_relations
from searncli.metrics.report import Report
from searncli.runtime.arrays import Bools, Floats, Ints, offsets_of, owners, select_runs
from searncli.runtime.errors import SearnError, log
from searncli.runtime.tables import Tables, checked_numbers, checked_strings
from searncli.search.checkable import CheckableTask, numbered_words
from searncli.search.protocols import (
    Annotates,
    ChecksTruth,
    ChoosesScope,
    ItemizesErrors,
    PlacesStops,
    WeighsAnswers,
)
from searncli.search.reading import LabelledWords
from searncli.search.task import Decision, Target, TaskInfo
from searncli.tasks.f1 import SMOOTHING_HELP
from searncli.tasks.relations import templates
from searncli.tasks.relations.oracle import LinkOracle
from searncli.tasks.relations.pairs import Pairs, masked_words, schema_of
from searncli.tasks.relations.space import PairByPair
from searncli.tasks.relations.state import Linking
from searncli.tasks.true_losses import loss_of_matches

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown

SPANS = "ner"  # the role of the spans, and the task that learns them
_LEAST_REACH, _MOST_REACH = 8, 64  # in spans, unless the user says otherwise
_REACHED = 0.99  # The reach is the least that covers this share of the training data's relations.
_FURTHEST = 100_000


@dataclass(frozen=True)
class RelationSettings:
    """The config keys of relations."""

    scope: str | None = key(
        None,
        "Whether the two spans of a relation lie in one `sentence`, or anywhere in one `text`. If it is "
        "unset, it is `text` where over 2% of the training data's relations cross the end of a sentence.",
        choices=("sentence", "text"),
    )
    reach: int | None = key(
        None,
        "How many of the following spans each span is paired with. If it is unset, it is enough for 99% of "
        f"the training data's relations, and from {_LEAST_REACH} to {_MOST_REACH}.",
        minimum=1,
        maximum=_FURTHEST,
    )
    symmetric: tuple[str, ...] = key(
        (),
        "The types of relation whose direction does not count, in scores or in training.",
        parse=split_roles,
        name="eval.symmetric",
    )
    f1_smoothing: float = key(20.0, SMOOTHING_HELP.replace("spans", "relations"), minimum=0)
    bias: float | str = key(
        "auto",
        "A number that is added to the score of predicting a relation. More finds more relations, and more "
        "wrong ones. `auto` takes the value that is best on dev. It can be changed when decoding.",
        choices=("auto",),
        minimum=-1000,
        maximum=1000,
    )


class Relations(
    CheckableTask[Linking], Annotates, ChecksTruth, ChoosesScope, ItemizesErrors, PlacesStops, WeighsAnswers
):
    """Links spans by typed, directed relations. A move of 1 + 2·type leads forward, and the next one back."""

    info = TaskInfo(
        RelationSettings,
        output_formats=("jsonl", "csv", "brat", *TOOL_FORMATS),
        reader=LabelledWords("JSON objects or brat's files, with spans and the relations between them"),
        labels_words=True,
        context_over_transformer=False,  # The words between two spans say more as templates.
    )
    metric = "relations_f1"
    check_lengths = (4, 4)

    def __init__(self, settings: RelationSettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)
        self.needs = (SPANS,)
        self.labels, self.types = (checked_strings(tables, name, fewest=1) for name in ("labels", "types"))
        moves = ["none", *(f"{label}({ends})" for label in self.labels for ends in ("a,b", "b,a"))]
        shape = len(self.types), len(self.types), len(moves)
        self._allowed = checked_numbers(tables, "allowed", np.uint8, *shape, most=1)
        self._reach, self._stacked = checked_numbers(
            tables, "bounds", np.int64, 2, least=1, most=_FURTHEST
        ).tolist()
        self.schema = schema_of(self.types, moves)
        words, facts = ("a", "a_end", "b", "b_end"), ("a_type", "b_type")
        leanings = [0] + [1] * (len(moves) - 1)
        self.decisions = [
            Decision(
                "link",
                moves,
                focus=(*facts, "a_end", "b_end"),
                leanings=leanings,
                encoded=words,
                writes=list(map(bool, leanings)),
            )
        ]

    @classmethod
    def defaults(cls, settings: RelationSettings, preset: str) -> Mapping[str, Any]:
        return {"liblinear.solver": 1, "liblinear.c": 0.02, "features.min_count": 1}

    @classmethod
    def targets(cls, settings: RelationSettings) -> Sequence[Target]:
        links = Target((RELATIONS,), layer=Links, needs=(SPANS,), whole_texts=settings.scope == "text")
        return [Target((SPANS,), learned_by=SPANS, layer=SpanLayer), links]

    @classmethod
    def label_role(cls, settings: RelationSettings) -> str:
        return SPANS

    @classmethod
    def with_scope(cls, settings: RelationSettings, whole_texts: bool) -> RelationSettings:
        return replace(settings, scope=settings.scope or ("text" if whole_texts else "sentence"))

    @classmethod
    def check_truth(cls, settings: RelationSettings, roles: Sequence[str], truth: Corpus) -> None:
        distances = np.abs((links := links_of(truth)).head - links.tail)
        if len(links) and (unknown := sorted(set(settings.symmetric) - set(links.types.values))):
            log.warning(
                "%s: eval.symmetric names %s, which is no relation here", truth.name, ", ".join(unknown)
            )
        if beyond := np.count_nonzero(distances > _reach(settings, links)):
            log.warning(
                "%s: %d of its %d relations are out of reach, since they join spans that are over %d spans "
                "apart; to find such ones too, raise the key `reach`",
                truth.name,
                beyond,
                len(links),
                _reach(settings, links),
            )

    @classmethod
    def prepare(cls, settings: RelationSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        if not len(links := links_of(truth)):
            raise SearnError(
                f"{truth.files.values[0]}: there is no relation to learn from; for spans alone use "
                "--task ner, or name the key of the relations with data.keys.relations"
            )
        names, labels = links.between.spans.names(), sorted(links.types.counts())
        types = sorted(set(names))
        allowed = np.zeros((len(types), len(types), 1 + 2 * len(labels)), np.uint8)
        moves = _moves(links, labels, settings.symmetric)
        for earlier, later, move in moves:
            allowed[types.index(names[earlier]), types.index(names[later]), move] = 1
        # Two types that a relation joins may come in either order.
        allowed[:, :, 1::2] |= allowed[:, :, 2::2].swapaxes(0, 1)
        for number, label in enumerate(labels):
            back = allowed[:, :, 1 + 2 * number].T
            allowed[:, :, (1 if label in settings.symmetric else 2) + 2 * number] |= back
        stacked = max(Counter(move[:2] for move in moves).values())
        bounds = np.array([_reach(settings, links), stacked], np.int64)
        return {"labels": labels, "types": types, "allowed": allowed, "bounds": bounds}

    def annotate(self, corpus: Corpus, *, training: bool) -> Mapping[str, Column]:
        return {"masked": masked_words(corpus, read_span_layer(corpus, SPANS).spans)}

    def output_labels(self) -> Sequence[str]:
        return self.labels

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        columns = (templates.COLUMN.format(role) for role in (*tags, *others) if role != SPANS)
        alone, types = parse_template_table(templates.WITH_TYPES, *columns), templates.TYPES.split()
        return [types, *alone, *([*types, *each] for each in alone)]

    def start(self, corpus: Corpus) -> Linking:
        between = read_span_layer(corpus, SPANS)
        pairs = self._pairs(between.spans, corpus.offsets)
        first_pairs, slots = np.zeros(corpus.tokens + 1, np.int64), pairs.slots(corpus.offsets)
        first_pairs[corpus.offsets] = pairs.offsets
        kinds = pairs.types[pairs.earlier] * len(self.types) + pairs.types[pairs.later]
        allowed = self._allowed.reshape(len(self.types) ** 2, -1)
        space = PairByPair(first_pairs, slots, kinds, allowed, self._stacked)
        return Linking.start(self, space, corpus, between=between, pairs=pairs, places=slots[:, [0, 2]])

    def _pairs(self, spans: Spans, offsets: Ints) -> Pairs:
        return Pairs.of(spans, offsets, self.types, self._reach, self._allowed.max(axis=2) > 0)

    def output(self, state: Linking) -> Layers:
        links = self._links(state)
        return {RELATIONS: links.take(np.lexsort((links.tail, links.head)))}

    def _links(self, state: Linking) -> Links:
        """Return the links of each row in turn, in the order in which they were made."""
        offsets, keys = state.made(np.arange(len(state)))
        pair, move = np.divmod(keys, state.space.classes)
        between = state.between.of_sentences(
            state.sentence, select_runs(state.first_tokens, state.sentence)[1]
        )
        firsts = state.between.spans.start.searchsorted(state.first_tokens)  # [sentence + 1]; its first span
        shift = (offsets_of(np.diff(firsts)[state.sentence])[:-1] - firsts[state.sentence])[owners(offsets)]
        earlier, later = state.pairs.earlier[pair] + shift, state.pairs.later[pair] + shift
        head, tail = np.where(move % 2, [earlier, later], [later, earlier])
        return Links(between, head, tail, Column(self.labels, (move - 1) // 2))

    def weighed(
        self, output: Layers, state: Linking, rows: Ints, moves: Ints, probabilities: Floats
    ) -> Layers:
        links, is_link = output[RELATIONS], moves > 0
        assert isinstance(links, Links)
        in_order = probabilities[is_link][np.argsort(rows[is_link], kind="stable")]
        known = dict(zip(self._links(state).rows(), in_order.tolist(), strict=True))
        return {RELATIONS: replace(links, confidence=np.array([known.get(x, np.nan) for x in links.rows()]))}

    def with_stops(self, output: Corpus, stops: Bools) -> Layers:
        return {RELATIONS: links_of(output).moved_onto(read_span_layer(output, SPANS))}

    def oracle(self, truth: Corpus) -> LinkOracle:
        """The true links may have spans that the input lacks. Those are out of reach, and count as missed."""
        gold, given = links_of(truth), read_span_layer(truth, SPANS)
        pairs, classes = self._pairs(given.spans, truth.offsets), self._allowed.shape[2]
        numbers = {
            pair: n for n, pair in enumerate(zip(pairs.earlier.tolist(), pairs.later.tolist(), strict=True))
        }
        keys = [
            numbers[earlier, later] * classes + move
            for earlier, later, move in _moves(gold.moved_onto(given), self.labels, self.settings.symmetric)
            if (earlier, later) in numbers and self._allowed[pairs.types[earlier], pairs.types[later], move]
        ]
        starts = np.array([link[0][0] for link in compared_links(gold, self.settings.symmetric)], np.int64)
        totals = np.bincount(truth.offsets.searchsorted(starts, "right") - 1, minlength=len(truth))
        sizes = len(numbers), classes, self._stacked
        return LinkOracle(np.array(keys, np.int64), totals, sizes, self.settings.f1_smoothing)

    @classmethod
    def score(
        cls, settings: RelationSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        return score_relations(gold, predicted, settings.symmetric)

    @classmethod
    def itemize(
        cls, settings: RelationSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_relations

        return itemize_relations(gold, predicted, settings.symmetric)

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        matched, gold, found = relation_counts(truth, predicted, self.settings.symmetric)
        return 2 * matched < gold + found

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        gold = truth.take(sentences)
        counts = relation_counts(gold, gold.with_layers(output), self.settings.symmetric)
        return loss_of_matches(*counts, self.settings.f1_smoothing)

    @classmethod
    def check_truths(
        cls, settings: RelationSettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        """Return every truth of a few links between up to three spans, of which one lies around another."""
        rows = [(0, 1, "X"), (length - 1, length, "Y"), (0, length, "X" if length > 1 else "Y")]
        spans = span_layer(Spans.of(rows), np.array([0, length]))
        ends = [pair for pair in product(range(len(spans.spans)), repeat=2) if pair[0] != pair[1]]
        possible = [(head, tail, label) for head, tail in ends for label in ("p", "q")[: 1 + (length != 3)]]
        most = 3 if length == 3 else 2 if length < 3 else 1
        truths = [Links.of(spans, own) for size in range(most + 1) for own in combinations(possible, size)]
        words = numbered_words({SPANS: [spans.column.strings()] * len(truths)})
        links = Links.concatenate(truths)
        return words.with_layers({SPANS: links.between, RELATIONS: links})


def _reach(settings: RelationSettings, links: Links) -> int:
    needed = np.quantile(np.abs(links.head - links.tail), _REACHED, method="higher") if len(links) else 0
    return settings.reach or int(np.clip(needed, _LEAST_REACH, _MOST_REACH))


def _moves(links: Links, labels: Sequence[str], symmetric: Sequence[str]) -> set[tuple[int, int, int]]:
    """Return the earlier span, the later span and the move of each link that has one of these labels."""
    numbers = {label: number for number, label in enumerate(labels)}
    return {
        (min(head, tail), max(head, tail), 1 + 2 * numbers[label] + (head > tail and label not in symmetric))
        for head, tail, label in links.rows()
        if label in numbers
    }
