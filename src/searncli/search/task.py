"""The contract between a task and the engine: what the moves are, and what they cost.

SEARN, beam search and the other algorithms are written once against `Task`, and name no task. Whatever only
some tasks can do is a small protocol in `search.protocols`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic

from searncli.data import Column, Corpus, Layer, Layers, TaskLayers
from searncli.features.templates import FeatureSchema, Template
from searncli.metrics.report import Report
from searncli.runtime.tables import Tables
from searncli.search.oracle import Oracle, S
from searncli.search.reading import DataReader, LabelledWords

POOL_WORDS = 1_000_000  # how much of a teacher's pool is used, unless memory calls for less


@dataclass(frozen=True)
class Decision:
    """A kind of decision, such as a parser's choice of an arc's label. Each has its own classifier.

    Its moves are either a fixed list of classes, which share one row of features, or candidates that differ
    from state to state and have a row of features each.
    """

    name: str
    classes: Sequence[str] | None  # None where the moves are candidates
    dense_names: Sequence[str] = ()  # the names of the real-valued features that the state supplies
    # A sensible weight for each dense feature, before any tuning. A decision has these only if its scores
    # add up along a path as they are, like the log-probabilities of translation.
    untuned: Sequence[float] = ()
    # The words that the decision is about, in the order of the sentence, such as `w-1`, `w` and `w+1`. The
    # default templates of a gazetteer or of word vectors read them, joined to any facts that are listed.
    # None stands for the first places of the schema.
    focus: Sequence[str] | None = None
    # How much of the config's `bias` each class gets. It is 1 for those that predict more, such as a span.
    leanings: Sequence[float] = ()
    encoded: Sequence[str] | None = None  # the words whose vectors from an encoder it reads; None for `focus`
    # Those at which it reads a context layer. None stands for `encoded` without the neighbours of its words.
    in_context: Sequence[str] | None = None
    # Whether its moves put anything into the output, or that for each class. `O` and a shift do not.
    writes: bool | Sequence[bool] = True

    def is_written(self, move: int) -> bool:
        return self.writes if isinstance(self.writes, bool) else self.writes[move]

    @property
    def columns(self) -> int:
        """The number of scores that a row of features gets: one for each class, or one for a candidate."""
        return 1 if self.classes is None else len(self.classes)


@dataclass(frozen=True)
class Target:
    """The layers that one stage of a model writes, and what training must know about them."""

    roles: tuple[str, ...]
    learned_by: str = (
        ""  # another task that learns them, with its own settings, as `pos` does a parser's tags
    )
    kind: str = ""  # an entry of `tasks.KINDS` that suits them better, and is used where the config allows
    # An open class has nearly as many values as there are words, as lemmas do. Only its `kind` can learn
    # it, a model keeps no list of its values, and later stages do not read it.
    open_class: bool = False
    # Counts the labels that a classifier would have to tell apart, where those are not the columns' values.
    count_labels: Callable[[Corpus], int] | None = None
    layer: type[Layer] = Column  # the kind of each of its layers
    is_bare: bool = False  # for spans: whether labels have no markers, so that each run of one is a span
    # The earlier targets' layers that it is about. It trains on their held-out predictions under any learner,
    # and `--keep-labels` takes them as they are given.
    needs: tuple[str, ...] = ()
    whole_texts: bool = False  # whether its answers may concern several sentences of a text


@dataclass(frozen=True)
class TaskInfo:
    """The facts about a task that hold before any config or data has been read."""

    settings_type: type[Any]  # the dataclass that declares its config keys
    output_formats: Sequence[str]  # Its output takes the first, unless the input is in one of them.
    methods: Sequence[str] = ("searn",)
    reader: DataReader = field(default_factory=LabelledWords)
    tags: Sequence[str] = ()  # a treebank's columns that it reads; the model gets a tagger for each
    optional: Sequence[str] = ()  # a treebank's columns that it reads where the input has them
    # Whether its output is about the input's words, and holds none of them. Such a task can read an encoder,
    # and can be shown the words in another spelling.
    labels_words: bool = False
    leans_on_case: bool = False  # whether it needs a second model for text in which capitals say nothing
    # Whether a network gains from a context layer even over a whole transformer, and so gets one unasked.
    context_over_transformer: bool = True
    beam: int = 1  # the width of its search, unless the user gives one
    reads_word_pieces: bool = False  # whether a network reads an encoder's layer 0 too, unasked
    # The most words of taught text whose examples fit in a few gigabytes, for a learner that holds them all.
    pool_words: int = POOL_WORDS


class Task(ABC, Generic[S]):
    """A structured prediction problem, cast as a sequence of decisions over states of type `S`.

    Training calls `prepare` on the labelled data, and builds the task from its settings and those tables. A
    model saves the tables, and builds the same task from them when it is loaded.
    """

    info: ClassVar[TaskInfo]
    decisions: Sequence[Decision]
    schema: FeatureSchema  # what templates may name, besides the input's columns
    metric: str  # the figure of `score` that training watches on the dev set; higher is better
    needs: Sequence[str] = ()  # the input's layers that its states read, besides the words

    def __init__(self, settings: Any, roles: Sequence[str], tables: Tables) -> None:
        """Raise ValueError if the tables are unsound, since they may come from a damaged file."""
        self.settings = settings
        self.roles = tuple(roles)  # the layers that it writes
        self.tables = tables

    @classmethod
    def defaults(cls, settings: Any, preset: str) -> Mapping[str, Any]:
        """Return the task's own values for config keys. Any preset overrides those of `default`."""
        return {}

    @classmethod
    @abstractmethod
    def targets(cls, settings: Any) -> Sequence[Target]:
        """Return what to predict. Each target is one stage of the model, and may read those before it."""

    @classmethod
    def label_role(cls, settings: Any) -> str:
        """Return the role of the layer that a file may simply call `label`. By default it is the last."""
        return cls.targets(settings)[-1].roles[-1]

    @classmethod
    def layers(cls, settings: Any) -> TaskLayers:
        """Return all the layers that a model of this task writes."""
        targets = cls.targets(settings)
        kinds = {role: target.layer for target in targets for role in target.roles}
        is_bare, whole_texts = any(x.is_bare for x in targets), any(x.whole_texts for x in targets)
        return TaskLayers(kinds, cls.label_role(settings), is_bare, whole_texts)

    @classmethod
    @abstractmethod
    def prepare(cls, settings: Any, roles: Sequence[str], truth: Corpus) -> Tables:
        """Collect from the training data what the search space needs, such as the set of labels."""

    def output_labels(self) -> Sequence[str]:
        """Return the labels that it can write, as its scores name them, if it can list those."""
        return ()

    @abstractmethod
    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        """Return a decision's default templates. Every input has `tags`, and some may lack `others`."""

    @abstractmethod
    def start(self, corpus: Corpus) -> S:
        """Return the initial state of each sentence. The corpus holds no answers."""

    @abstractmethod
    def output(self, state: S) -> Layers:
        """Return the predicted layers of finished states."""

    @abstractmethod
    def oracle(self, truth: Corpus) -> Oracle[S]:
        """Return the oracle that knows these sentences' answers, and so what each move costs."""

    @classmethod
    @abstractmethod
    def score(cls, settings: Any, roles: Sequence[str], gold: Corpus, predicted: Corpus) -> Report:
        """Score a prediction against the gold, as `searn eval` prints it."""
