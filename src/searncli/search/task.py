"""What a task tells the engine: what the moves are, and what they cost."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal

import numpy as np

from searncli.data.corpus import Column, Corpus
from searncli.data.formats.reading import Reading, read_labelled
from searncli.data.gaps import with_gaps
from searncli.features.templates import FeatureSchema, Template
from searncli.metrics.report import Report
from searncli.runtime.arrays import Bools, Ints, run_sums
from searncli.runtime.errors import SearnError
from searncli.runtime.tables import Tables
from searncli.search.oracle import Oracle, S
from searncli.search.policy import Policy

if TYPE_CHECKING:
    from searncli.data.sentence_lists import SentenceList
    from searncli.metrics.breakdown import Breakdown

# Why labelled data is read: to learn from, to be decoded and scored, or as either side of a comparison.
Purpose = Literal["train", "test", "gold", "predicted"]
RAW_HELP = "Learn from CoNLL-U's own text to split prose, for `decode --raw`."


@dataclass(frozen=True)
class Decision:
    """A kind of decision. Each has its own templates and its own classifier."""

    name: str
    classes: Sequence[str] | None  # None where moves are candidates, with a row of features each
    dense_names: Sequence[str] = ()  # the names of its real-valued features
    # A weight for each measure, where their weighted sums over whole paths can be compared as they are.
    untuned: Sequence[float] = ()
    # Where default templates read a gazetteer or the like: the places that it is about and words beside them
    # (`w+1`), in order, with any facts to join to each template. None takes the first places in sight.
    focus: Sequence[str] | None = None


@dataclass(frozen=True)
class TrainingContext:
    """What training lends a task for making its tables."""

    executor: Executor
    seed: int
    encoding: str  # of any further files that its settings name


@dataclass(frozen=True)
class JackknifedTables:
    """The tables to save, and what the policy is trained on in their place."""

    tables: Tables
    practice_tables: Tables
    sentences: Ints  # of the training data


class Task(ABC, Generic[S]):
    """A task is built from its settings and from the tables that `prepare` made of the training data."""

    settings_type: ClassVar[type[Any]]  # a dataclass of its config keys
    methods: ClassVar[Sequence[str]] = ("searn",)
    labelled_data: ClassVar[str] = "a column file with the label last"  # what it reads, for a message
    has_heads: ClassVar[bool] = False  # its column files are Malt-TAB
    input_format: ClassVar[str] = "auto"  # any other is the only one that it decodes
    output_formats: ClassVar[Sequence[str]]  # that can hold its output; the first, unless the input's can
    check_lengths: ClassVar[tuple[int, int]] = (5, 7)  # of the oracle check's inputs: by default, and at most
    reads: ClassVar[Sequence[str]] = ()  # the tag columns of a treebank that it uses
    # Columns that it uses where the input has them, and never predicts.
    optional: ClassVar[Sequence[str]] = ()
    kind: ClassVar[str] = ""  # its name in `tasks.KINDS`, if a stage's settings do not name it

    # Columns and annotations that its states read: never predicted, and never hidden.
    needs: Sequence[str] = ()
    decisions: Sequence[Decision]
    schema: FeatureSchema
    metric: str  # the figure of its report that training watches on dev; higher is better

    def __init__(self, settings: Any, roles: Sequence[str], tables: Tables) -> None:
        self.settings = settings
        self.roles = tuple(roles)  # the columns that it predicts
        self.tables = tables

    @classmethod
    def defaults(cls, settings: Any, preset: str) -> Mapping[str, Any]:
        """Its own values for config keys. Those of the preset `default` lie under every other preset."""
        return {}

    @classmethod
    def code_hashes(cls) -> Mapping[str, str]:
        """Of any code that this package's version does not fix, so that no run resumes with other code."""
        return {}

    @classmethod
    @abstractmethod
    def targets(cls, settings: Any) -> Sequence[Sequence[str]]:
        """The columns to predict, as the roles of one stage after another."""

    @classmethod
    def leaves_to_tagger(cls, roles: Sequence[str]) -> bool:
        """Whether this one of its targets is a column of tags, which `pos` learns for it."""
        return False

    @classmethod
    def kind_for(cls, roles: Sequence[str], earlier: Sequence[str]) -> str | None:
        """One of `tasks.KINDS`, if that suits this target better once those columns are known."""
        return None

    @classmethod
    def splits_prose(cls, settings: Any) -> bool:
        """Whether its model also learns where a treebank's text has its words and sentences."""
        return False

    @classmethod
    def read(
        cls,
        settings: Any,
        paths: Sequence[str],
        reading: Reading,
        purpose: Purpose,
        references: Sequence[str] = (),
    ) -> Corpus:
        """`references` are files with further right answers."""
        if references:
            raise SearnError("this task has one right answer; leave out --reference")
        predicted = purpose == "predicted"
        earlier = tuple(role for roles in cls.targets(settings)[:-1] for role in roles) if predicted else ()
        corpus = read_labelled(paths, reading, predicted=predicted, heads=cls.has_heads, earlier=earlier)
        return cls._with_any_gaps(settings, corpus)

    @classmethod
    def _with_any_gaps(cls, settings: Any, truth: Corpus) -> Corpus:
        if not cls.is_partial(settings):
            return truth
        return with_gaps(truth, ["label", *(role for roles in cls.targets(settings) for role in roles)])

    @classmethod
    def is_partial(cls, settings: Any) -> bool:
        """Whether the truth may have gaps. A task that can learn from such declares `data.partial`."""
        return getattr(settings, "partial", False) is True

    @classmethod
    def read_sentences(cls, settings: Any, listed: "SentenceList", purpose: Purpose | None) -> Corpus:
        """`read`, from memory. With no purpose they are input to decode, and need no answers."""
        if purpose is None:
            return listed.tokens()
        return cls._with_any_gaps(settings, listed.labelled(laid_out=purpose == "train"))

    @classmethod
    @abstractmethod
    def check_truth(cls, settings: Any, roles: Sequence[str], truth: Corpus) -> None:
        """Raise SearnError, or warn, where the user's labels are not what this task expects."""

    @classmethod
    @abstractmethod
    def prepare(cls, settings: Any, roles: Sequence[str], truth: Corpus) -> Tables: ...

    @classmethod
    def jackknife(
        cls, settings: Any, roles: Sequence[str], truth: Corpus, context: TrainingContext
    ) -> JackknifedTables:
        """`prepare`, for training. A task whose tables would give answers away leaves some sentences out."""
        tables = cls.prepare(settings, roles, truth)
        return JackknifedTables(tables, tables, np.arange(len(truth)))

    @property
    def tokenizes(self) -> bool:
        """Whether it takes prose as it stands, and `tokenized` splits that into words."""
        return False

    def tokenized(self, corpus: Corpus) -> Corpus:
        """The same sentences in the task's own words. Only a per-sentence task may change them."""
        return corpus

    def warn_if_unprepared(self, corpus: Corpus) -> bool:
        """Warn, and return True, if the input was not split into words as the training data was."""
        return False

    def annotate(self, corpus: Corpus, *, training: bool) -> Mapping[str, Column]:
        """Further columns for templates to read, looked up in the tables.

        The tables have seen the training corpus, so each of its sentences must be annotated without its help.
        """
        return {}

    @abstractmethod
    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        """The default templates. Every input will have the columns `tags`; `others` may be absent."""

    def placed(self, decision: int, template: Template) -> Template | None:
        """A user's template as this decision takes it, or None. ValueError if none can."""
        return template

    @abstractmethod
    def start(self, corpus: Corpus) -> S:
        """A row for each sentence, before any move."""

    @abstractmethod
    def output(self, state: S) -> Mapping[str, Column]:
        """The predicted columns of finished rows, over their words end to end."""

    @abstractmethod
    def oracle(self, truth: Corpus) -> Oracle[S]: ...

    def paper_oracle(self, truth: Corpus) -> Oracle[S]:
        """The policy and costs as *SEARN in Practice* prints them, where they differ from `oracle`."""
        return self.oracle(truth)

    def partial_oracle(self, given: Corpus) -> Oracle[S]:
        """For a truth with gaps, which cost nothing. Its cheapest moves keep all the rest within reach."""
        return self.oracle(given)

    def check_given(self, given: Corpus) -> None:
        """Raise SearnError unless decoding can set out to keep these answers, by way of `partial_oracle`."""
        raise SearnError("this task cannot keep a part of its output; leave out --keep-labels")

    def with_given(self, given: Corpus, predicted: Mapping[str, Column]) -> Mapping[str, Column]:
        """The output, with those given answers put in that are well formed though no moves make them."""
        return predicted

    def starting_policy(self) -> Policy | None:
        """A policy to start from in place of the optimal one, where that one is a poor teacher."""
        return None

    @classmethod
    @abstractmethod
    def score(cls, settings: Any, roles: Sequence[str], gold: Corpus, predicted: Corpus) -> Report: ...

    @classmethod
    def itemize(cls, settings: Any, roles: Sequence[str], gold: Corpus, predicted: Corpus) -> "Breakdown":
        """The main figure of `score` by sentence, with what each side says there. `score` has passed both."""
        raise SearnError("this task's score has no breakdown; leave out --baseline, --errors and --report")

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        """[sentence]; whether the prediction is anything but the truth."""
        wrong = np.zeros(truth.tokens, bool)
        for role in self.roles:
            both = Column.concatenate([truth.column(role), predicted.column(role)]).ids
            wrong |= both[: truth.tokens] != both[truth.tokens :]
        return run_sums(wrong, truth.offsets) > 0

    @classmethod
    @abstractmethod
    def every_truth(cls, settings: Any, roles: Sequence[str], length: int) -> Corpus:
        """Generated sentences of this length with every truth over a few labels, for the oracle check."""

    @classmethod
    def truths_to_check(cls, settings: Any, roles: Sequence[str], length: int, data: Corpus | None) -> Corpus:
        """`every_truth`, unless the task takes its inputs from the user's data."""
        return cls.every_truth(settings, roles, length)

    @classmethod
    def prepare_check(cls, settings: Any, roles: Sequence[str], truth: Corpus) -> Tables:
        """The tables for `every_truth`'s sentences."""
        return cls.prepare(settings, roles, truth)

    def move_name(self, decision: int, move: int) -> str:
        classes = self.decisions[decision].classes
        return f"{self.decisions[decision].name} {move}" if classes is None else classes[move]


def numbered_words(columns: Mapping[str, Sequence[Sequence[str]]]) -> Corpus:
    """Sentences of the words w1, w2... with these columns."""
    forms = [[f"w{n + 1}" for n in range(len(sentence))] for sentence in next(iter(columns.values()))]
    return Corpus.of(form=forms, **columns)
