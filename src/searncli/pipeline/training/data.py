"""Read the data that a config names, and find its mistakes before anything is trained."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from searncli.data import MISSING, Corpus, Links, SentenceValues
from searncli.data.casing import recased
from searncli.data.copies import Fingerprints, fingerprints_of, warn_if_seen
from searncli.data.holding_out import Split
from searncli.data.tokens import DOCUMENT, GAP, TOKEN
from searncli.features.resources.kinds import load_resources
from searncli.features.resources.resource import PendingVectors
from searncli.features.settings import ENCODER
from searncli.pipeline.conventions import stops_in_spans, teaches_stops
from searncli.pipeline.decoding.long_sentences import check_lengths
from searncli.pipeline.in_memory import like_training
from searncli.pipeline.model import ProseStages
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.dev_labels import warn_if_labels_unseen
from searncli.pipeline.training.features import prepare_stage
from searncli.pipeline.training.late_labels import check_annotation
from searncli.pipeline.training.plan import StagePlan, has_context_layer, target_config
from searncli.pipeline.training.preparation import Preparation, Prepared, prepare
from searncli.pipeline.truth import TruthReader
from searncli.runtime.errors import SearnError, log
from searncli.runtime.extras import require_extra, require_full_install
from searncli.search.protocols import LearnsProse, check_truth
from searncli.search.task import Target
from searncli.text.documents import TextSplitting, labelled_corpus, relations_cross_sentences
from searncli.text.known_words import KnownWords
from searncli.text.span_splitter import SpanSplitter

if TYPE_CHECKING:
    from searncli.features.encoder.sentences import SentenceEncoder


@dataclass(frozen=True)
class TrainingData:
    """The training and dev sentences, read and checked."""

    resolved: ResolvedConfig  # with its resources read
    train: Corpus
    dev: Corpus | None  # the user's
    split: Split  # of `train`, for any stage that `dev` cannot score
    text: Corpus  # the training words with their tokens and spacing, where the data shows those
    read: Sequence[str]  # the input's columns that the model's features read, besides the words
    span_splitter: SpanSplitter | None  # how the training data was split, if it was documents
    to_decode: Sequence[Corpus] = ()  # sentences to decode later, which any encoder has seen too
    taught: Corpus | None = None  # the sentences that a teacher labelled, to be learned beside `train`
    # The hashes of the sentences that any teacher learned from. A student knows something of those too.
    teachers_sentences: Fingerprints = field(default_factory=lambda: np.zeros(0, np.uint32))
    train_is_taught: bool = False  # whether `train` itself has a teacher's labels, since there is no gold
    dev_is_taught: bool = False  # whether `dev` has the teacher's labels, since there is no gold at all
    prose_stages: ProseStages | None = None  # the teacher's, if there is no gold to learn splitting from

    def all_words(self) -> Corpus:
        """Return the words of the gold and of any taught sentences, with no copies added."""
        parts = [self.train] if self.taught is None else [self.train, self.taught]
        return Corpus.concatenate([part.only(["form"]).with_vectors(None) for part in parts])


def checked_data(
    resolved: ResolvedConfig,
    executor: Executor,
    *,
    thorough: bool = False,
    preparation: Preparation = prepare,
) -> TrainingData:
    """Read and check the gold. With `thorough`, no mistake in a template is left for a stage to find."""
    check_learner(resolved)
    tokens = issubclass(resolved.task, LearnsProse) and resolved.task.learns_prose(resolved.task_settings)
    reader = TruthReader.of(resolved, tokens=tokens)
    labelled = reader.read_labelled(resolved.training_source, "train")
    reader.reading.renaming.warn_of_unmet(labelled.name)
    resolved, train, span_splitter = as_sentences(labelled, resolved)
    prepared = preparation(resolved, train, read_dev(resolved, train, span_splitter))
    data = with_resources(resolved, prepared, span_splitter, executor, thorough=thorough)
    return replace(data, text=train.only(["form", TOKEN, GAP]))


def report_split(data: TrainingData) -> None:
    """Say which sentences stand in for a dev set, if the user gave none."""
    split = data.split
    if data.dev is not None:
        return
    if not len(split.held):
        log.info("no dev set, and too few distinct sentences to hold any out, so there are no dev scores")
        return
    how = ", in blocks since there are too few documents to keep them whole" * split.divides_documents
    log.info("no dev set: holding out %d of the %d sentences%s", len(split.held), len(data.train), how)


def check_learner(resolved: ResolvedConfig) -> None:
    """Warn of keys that have no effect, and refuse a learner that is not installed."""
    require_full_install("training", "liblinear", "scipy")
    for name, needed in resolved.idle_keys().items():
        log.warning("%s: %s has no effect without %s", resolved.config.where(name), name, needed)
    if resolved.has_network:
        require_extra("network", "learner: network", "torch")


def with_resources(
    resolved: ResolvedConfig,
    prepared: Prepared,
    span_splitter: SpanSplitter | None,
    executor: Executor,
    *,
    thorough: bool = False,
    to_decode: Sequence[Corpus] = (),
) -> TrainingData:
    """Check the sentences against the config, read its resources, and run any encoder."""
    task, settings = resolved.task, resolved.task_settings
    train = prepared.train.without([TOKEN, GAP, DOCUMENT])
    dev = prepared.dev and prepared.dev.without([TOKEN, GAP, DOCUMENT])
    for corpus in filter(None, [train, dev]):
        check_lengths(corpus, resolved.data.max_length)
        task.info.reader.check_answer_lengths(corpus, resolved.data.max_length)
    # Any column of a column file may serve as a feature. Of a treebank's, only those that the task names may.
    offered = [
        role
        for role in train.layers
        if role not in ("form", *resolved.roles, *task.needs)
        and (train.layout or role in (*task.info.tags, *task.info.optional))
    ]
    _check_columns(resolved, train, offered)
    resources = load_resources(
        resolved.features, resolved.config, resolved.data.encoding, train, dev or train, offered
    )
    resolved = replace(resolved, resources=resources)
    resolved.check_constraints(
        task(settings, target.roles, task.prepare(settings, target.roles, train))
        for target in resolved.own_targets
    )
    pieces = _teachers_pieces(resolved)
    if resolved.features.encoder or pieces:
        from searncli.pipeline.training.encoding import with_encoder

        read = _columns_read(_with_pending_vectors(resolved, train), train, offered, executor, thorough=True)
        resolved, (train, *others) = with_encoder(
            resolved, [train, *filter(None, [dev]), *to_decode], executor, pieces
        )
        dev, to_decode = others.pop(0) if dev else None, others
    else:
        checked = _with_pending_vectors(resolved, train) if has_context_layer(resolved, train) else resolved
        read = _columns_read(checked, train, offered, executor, thorough)
    return TrainingData(
        resolved, train, dev, prepared.split, train.only(["form"]), read, span_splitter, to_decode
    )


def _teachers_pieces(resolved: ResolvedConfig) -> "SentenceEncoder | None":
    """Return the table of word pieces that a network with no encoder of its own takes from its teacher's."""
    teacher, features = resolved.teacher, resolved.features
    # Templates in place of the default ones may be meant to keep a model from reading the words.
    wants_pieces = resolved.has_network and features.encoder is None and features.replace is None
    if not (wants_pieces and teacher and teacher.model.encoder):
        return None
    from searncli.pipeline.training.encoding import pieces_in

    if pieces := pieces_in(teacher.model.encoder):
        log.info("the student takes the table of word pieces of %s from its teacher", pieces.name)
    return pieces


def _with_pending_vectors(resolved: ResolvedConfig, train: Corpus) -> ResolvedConfig:
    """Return a config under which templates can be checked, before any time goes into the words' vectors."""
    if ENCODER in (*resolved.resources, *train.layers, *resolved.features.patterns):
        raise SearnError(
            f"{resolved.config.where('features.encoder')}: `{ENCODER}` would name both the encoder and "
            "another attribute of a word; rename the gazetteer, the pattern or the column"
        )
    return replace(resolved, resources={**resolved.resources, ENCODER: PendingVectors(ENCODER, {})})


def as_sentences(
    labelled: Corpus, resolved: ResolvedConfig
) -> tuple[ResolvedConfig, Corpus, SpanSplitter | None]:
    """Return the config with its scope, the training data as sentences, and any splitter of its documents."""
    if labelled.is_split:
        return resolved, labelled, None
    kept = [document for document in labelled.documents if not document.rejected]
    learned = SpanSplitter.learn(kept, resolved.features.patterns.values())
    # Where a text is always decoded whole, the ends of its sentences need not be looked for.
    learned = replace(learned, running_on=True) if resolved.layers.whole_texts else learned
    splitting = TextSplitting(learned, learned.wrapped)
    resolved = resolved.with_scope(relations_cross_sentences(kept, splitting))
    splitter = learned if any(document.sentences is None for document in labelled.documents) else None
    return resolved, labelled_corpus(labelled, splitting, resolved.layers, to_learn=True), splitter


def splitting_after(resolved: ResolvedConfig, train: Corpus, splitter: SpanSplitter | None) -> TextSplitting:
    """Return how the model that is trained on these sentences will split documents."""
    known = KnownWords.of(list(train.column("form").counts()), list(resolved.features.patterns.values()))
    knows_stops = teaches_stops(train, stops_in_spans(train, resolved.layers.label))
    return TextSplitting.of(known, splitter, knows_stops=knows_stops).for_layers(resolved.layers)


def read_dev(resolved: ResolvedConfig, train: Corpus, splitter: SpanSplitter | None) -> Corpus | None:
    """Return the user's dev set, if there is one, and check the labels of both sets."""
    dev = read_dev_set(resolved, train, partial(splitting_after, resolved, train, splitter))
    for corpus in filter(None, [train, dev]):
        for target in resolved.targets:
            config = target_config(resolved, target)
            check_truth(config.task, config.task_settings, target.roles, corpus)
    check_annotation(resolved, train, dev)
    if dev is not None:
        warn_if_seen(dev, fingerprints_of(train))
        _check_same_layout(train, dev, resolved.roles)
        warn_if_labels_unseen(train, dev, resolved)
    return dev


def read_dev_set(
    resolved: ResolvedConfig, train: Corpus, splitting: Callable[[], TextSplitting]
) -> Corpus | None:
    """Return the user's dev set, if there is one, with its labels in the case of this training data's."""
    lists = resolved.in_memory
    in_memory = like_training(lists["dev"], train, resolved) if "dev" in lists else None
    source = in_memory or (resolved.data.dev and [resolved.data.dev])
    dev = TruthReader.of(resolved).read_labelled(source, "test") if source else None
    if dev is not None and not dev.is_split:
        dev = labelled_corpus(dev, splitting(), resolved.layers, to_learn=False)
    return dev and recased(dev, train)


def _check_same_layout(train: Corpus, dev: Corpus, roles: Sequence[str]) -> None:
    """Refuse a dev file that has neither the training file's columns, nor only its words and answers."""
    bare = tuple(role for role in train.layout if role in ("form", "label", *roles))
    if train.layout and dev.layout and dev.layout not in (train.layout, bare):
        raise SearnError(
            f"{dev.where(0)}: dev has {len(dev.layout)} columns ({','.join(dev.layout)}) and "
            f"training has {len(train.layout)} ({','.join(train.layout)}); give it the same columns"
            + ("" if bare == train.layout else f", or only {','.join(bare)}")
        )


def _check_columns(resolved: ResolvedConfig, train: Corpus, offered: Sequence[str]) -> None:
    """Refuse labels that look like words, and features that look like labels.

    Either means that the columns' roles are wrong.
    """
    name = train.files.values[0]
    # A stage of another kind chooses from a shortlist, and so can have any number of labels.
    classified = [target for target in resolved.targets if not target_config(resolved, target).kind]
    count = max((_label_count(train, target) for target in classified), default=0)
    if count > resolved.data.max_labels:
        raise SearnError(
            f"{name}: there are {count:,} distinct labels, so that column may hold the words; "
            "give the roles with --columns, or raise data.max_labels"
        )
    numbers = {label: number for number, label in enumerate(train.column(resolved.layers.label).values)}
    for role in offered:
        if train.layout and np.mean(train.column(role).encode(numbers) != MISSING) > 0.999:
            raise SearnError(
                f"{name}: the feature column `{role}` is full of labels; "
                "give it the role `ignore` in --columns"
            )


def _label_count(train: Corpus, target: Target) -> int:
    if target.count_labels is not None:
        return target.count_labels(train)
    if target.layer in (SentenceValues, Links):
        return 0
    return max(len(train.column(role).counts()) for role in target.roles)


def _columns_read(
    resolved: ResolvedConfig, train: Corpus, offered: Sequence[str], executor: Executor, thorough: bool
) -> list[str]:
    """Return the columns that the templates name, by preparing the task's first stage without training it.

    A mistake in the user's templates therefore shows here, before any time goes into a tagger.
    """
    has_templates = resolved.features.extend or resolved.features.replace
    has_other_columns = len(train.layers) > 1 + len(resolved.roles)
    if not (offered or (has_templates and (thorough or has_other_columns))):
        return []
    first = resolved.own_targets[0]
    later = resolved.roles[resolved.roles.index(first.roles[-1]) + 1 :]
    plan = StagePlan(target_config(resolved, first), first.roles, offered)
    return [
        role
        for role in prepare_stage(plan, train.without(later), executor).inputs
        if role not in resolved.roles
    ]
