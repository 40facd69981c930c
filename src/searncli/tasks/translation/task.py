"""The `mt` task."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.data import Corpus, Layers, SentenceValues
from searncli.features.templates import FeatureSchema, Template
from searncli.io.formats.parallel import translations_of, warn_if_unsplit
from searncli.metrics import bleu, nist
from searncli.metrics.ngrams import References
from searncli.metrics.report import Report
from searncli.metrics.translation import score_translations
from searncli.runtime.arrays import Bools, Floats, Ints, owners
from searncli.runtime.errors import log
from searncli.runtime.tables import Tables, checked_strings
from searncli.search.checkable import CheckableTask
from searncli.search.policy import DenseWeightsPolicy, Policy
from searncli.search.protocols import (
    HasPaperOracle,
    HasStartingPolicy,
    ItemizesErrors,
    JackknifedTables,
    Jackknifes,
    NamesCandidates,
    TokenizesInput,
    TrainingContext,
)
from searncli.search.task import Decision, Target, TaskInfo
from searncli.tasks.translation._moves import Moves
from searncli.tasks.translation.dense_features import UNTUNED
from searncli.tasks.translation.oracle import BLEU_SLACK, TranslationOracle
from searncli.tasks.translation.phrasebook import COPY, Phrasebook
from searncli.tasks.translation.preparation import Bitext, splitter
from searncli.tasks.translation.reading import ParallelText
from searncli.tasks.translation.settings import TranslationSettings
from searncli.tasks.translation.state import CONTEXT, SENTENCE, Prefix, unpack
from searncli.tasks.translation.tables.language_model import LanguageModel
from searncli.tasks.translation.tables.text import as_written
from searncli.tasks.translation.toy import toy_tables, toy_truth
from searncli.text.detokenizing import detokenize
from searncli.text.truecasing import recase
from searncli.text.untokenized import looks_like_prose

if TYPE_CHECKING:
    from searncli.metrics.breakdown import Breakdown

_NOTHING = np.zeros(0, np.int64)


class Translation(
    CheckableTask[Prefix],
    HasPaperOracle,
    HasStartingPolicy,
    ItemizesErrors,
    Jackknifes,
    NamesCandidates,
    TokenizesInput,
):
    """Phrase-based translation: each move adds a target phrase for some source words that are still open."""

    info = TaskInfo(
        TranslationSettings, output_formats=("text",), methods=("searn", "log-linear"), reader=ParallelText()
    )
    check_lengths = (4, 5)
    truths_are_reachable = False  # a phrase table need not be able to make a reference

    def __init__(self, settings: TranslationSettings, roles: Sequence[str], tables: Tables) -> None:
        super().__init__(settings, roles, tables)

        def part(prefix: str) -> dict[str, Any]:
            return {
                name.removeprefix(prefix): each for name, each in tables.items() if name.startswith(prefix)
            }

        self.vocabulary = np.array(as_written(checked_strings(tables, "target_words")), object)
        self._source_words = checked_strings(tables, "source_words")
        self._casings = {side: checked_strings(tables, f"{side}_casing") for side in ("source", "target")}
        self.book = Phrasebook.from_arrays(part("phrases."), len(self.vocabulary))
        self.model = LanguageModel.from_arrays(part("ngrams."))
        self.metric = settings.loss
        self.decisions = [Decision("phrase", None, list(UNTUNED), list(UNTUNED.values()))]
        lengths = [str(words + 1) for words in range(settings.phrase_length)]
        skips = [str(words) for words in range(settings.distortion_limit + 1)]
        self.schema = FeatureSchema({"f": 1, "e": 1}, facts={"length": lengths, "skip": skips})

    @classmethod
    def defaults(cls, settings: TranslationSettings, preset: str) -> Mapping[str, Any]:
        if preset == "classic":  # each move of the optimal policy is a search, so it is not rolled out
            return {
                "searn.rollout": "optimal",
                "mt.practice": 1000,
                "mt.oracle_budget": 500,
                "liblinear.c": 1,
            }
        return {
            "searn.iterations": 4,
            "searn.rollout": "policy",
            "searn.candidates": 6,
            "searn.folds": 1,  # so few weights do not learn their sentences by heart
            "liblinear.solver": 0,
            "liblinear.c": 0.01,  # keeps the weights near the untuned ones where examples are few
            "liblinear.epsilon": 1e-4,
        }

    @classmethod
    def targets(cls, settings: TranslationSettings) -> Sequence[Target]:
        return [Target(("translation",), layer=SentenceValues)]

    @classmethod
    def prepare(cls, settings: TranslationSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        from searncli.runtime.workers import workers

        with workers(1) as executor:
            return cls.jackknife(settings, roles, truth, TrainingContext(executor, 0, "utf-8")).tables

    @classmethod
    def jackknife(
        cls, settings: Any, roles: Sequence[str], truth: Corpus, context: TrainingContext
    ) -> JackknifedTables:
        """Make the tables twice: from all pairs, and without the pairs that weights are learned on.

        Tables translate their own training sentences far too well for those to teach useful weights.
        """
        from searncli.runtime.workers import run_all

        bitext = Bitext(settings, truth, context.encoding)
        practice = bitext.practice(context.seed)  # first, since it may warn and aligning takes long
        links = bitext.links(context.executor, context.seed)
        jobs = [(links, _NOTHING), (links, practice)]
        tables, without = run_all(context.executor, bitext.tables, jobs, "making tables")
        bitext.check_coverage(cls(settings, roles, tables).book)
        return JackknifedTables(tables, without, bitext.pairs[practice])

    @cached_property
    def _source_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(as_written(self._source_words))}

    @cached_property
    def _knows_only_lower_case(self) -> bool:
        return (text := " ".join(self._source_words)) == text.lower()

    def _splitter(self, side: str) -> Callable[[str], list[str]]:
        return splitter(self.settings.raw, self._casings[side], side)

    def warn_if_unprepared(self, corpus: Corpus) -> bool:
        lines = list(map(" ".join, corpus.sentences("form")))
        if corpus.tokens and warn_if_unsplit(corpus.files.values[0], lines):
            return True
        unprepared = not self.settings.raw and self._knows_only_lower_case and looks_like_prose(corpus)
        if unprepared:
            log.warning(
                "%s: this looks like ordinary prose, but the model knows lower-cased tokens; "
                "give --raw, prepare it as the training text was, or train with data.raw: true",
                corpus.files.values[0],
            )
        return unprepared

    @property
    def tokenizes(self) -> bool:
        return bool(self.settings.raw)

    def tokenized(self, corpus: Corpus) -> Corpus:
        if not self.tokenizes:
            return corpus
        split = self._splitter("source")
        words = Corpus.of(form=[split(" ".join(sentence)) for sentence in corpus.sentences("form")])
        origin = corpus.offsets[owners(words.offsets)]
        whole = {role: layer for role, layer in corpus.layers.items() if isinstance(layer, SentenceValues)}
        return Corpus(
            words.offsets, {**words.layers, **whole}, corpus.files.take(origin), corpus.lines[origin]
        )

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        return [["length"], ["skip"]]

    def start(self, corpus: Corpus) -> Prefix:
        settings, form, rows = self.settings, corpus.column("form"), np.arange(len(corpus))
        limits = settings.phrase_length, settings.distortion_limit, settings.moves
        source = form.encode(self._source_numbers)
        moves = Moves(self.book, self.model, source, corpus.offsets, *limits, UNTUNED["distortion"])
        front = np.zeros((len(corpus), CONTEXT + 1), np.int64)
        front[:, SENTENCE], front[:, CONTEXT] = rows, self.model.start
        entry, origin = np.zeros((2, corpus.tokens), np.int64)
        shared = moves, self.book, self.vocabulary, form, corpus.offsets
        return Prefix(rows, corpus.offsets, front, np.zeros_like(rows), entry, origin, *shared)

    def output(self, state: Prefix) -> Layers:
        lines = (
            detokenize(recase(words)) if self.settings.raw else " ".join(words) for words in state.words()
        )
        return {"translation": SentenceValues.of(list(lines))}

    def oracle(self, truth: Corpus) -> TranslationOracle:
        return TranslationOracle(self.start(truth), self._references(truth), self.settings, shortcuts=False)

    def paper_oracle(self, truth: Corpus) -> TranslationOracle:
        return TranslationOracle(self.start(truth), self._references(truth), self.settings, shortcuts=True)

    def _references(self, truth: Corpus) -> list[list[list[str]]]:
        split = self._splitter("target")
        return [list(map(split, lines)) for lines in translations_of(truth)]

    def starting_policy(self) -> Policy:
        """Return the policy of the untuned weights.

        The oracle would be a poor start: it reaches its references by moves that no model could tell from bad
        ones.
        """
        return DenseWeightsPolicy(list(UNTUNED.values()))

    @classmethod
    def score(
        cls, settings: TranslationSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> Report:
        return score_translations(
            gold, predicted, settings.tokenizer, settings.lowercase, settings.by_sentence
        )

    @classmethod
    def itemize(
        cls, settings: TranslationSettings, roles: Sequence[str], gold: Corpus, predicted: Corpus
    ) -> "Breakdown":
        from searncli.metrics.itemize import itemize_translations

        return itemize_translations(gold, predicted, settings.loss, settings.tokenizer, settings.lowercase)

    def missed(self, truth: Corpus, predicted: Corpus) -> Bools:
        pairs = zip(self._references(predicted), self._references(truth), strict=True)
        return np.array([not any(each in theirs for each in ours) for ours, theirs in pairs], bool)

    @classmethod
    def check_truths(
        cls, settings: TranslationSettings, roles: Sequence[str], length: int, data: Corpus | None
    ) -> Corpus:
        return toy_truth(length)

    @classmethod
    def check_tables(cls, settings: TranslationSettings, roles: Sequence[str], truth: Corpus) -> Tables:
        return toy_tables(settings)

    def true_losses(self, truth: Corpus, sentences: Ints, output: Layers) -> Floats:
        references = References(self._references(truth))
        outputs = self._references(truth.take(sentences).with_layers(output))
        scorer, slack = (nist, 0.0) if self.settings.loss == "nist" else (bleu, BLEU_SLACK)
        statistics = [
            scorer.statistics(references, sentence, lines[0] if lines else [])
            for sentence, lines in zip(sentences.tolist(), outputs, strict=True)
        ]
        mean_lengths = np.array([np.mean(lengths) for lengths in references.lengths])
        losses: Floats = -scorer.sentence_score(np.array(statistics), slack) * mean_lengths[sentences]
        return losses

    def candidate_name(self, decision: int, move: int) -> str:
        entry, skipped, size = (int(part[0]) for part in unpack(np.array([move])))
        words = self.vocabulary[self.book.words[self.book.offsets[entry] : self.book.offsets[entry + 1]]]
        target = "a copy" if entry == COPY else f'"{" ".join(words)}"'
        return f"{target} for {size} word(s)" + (f" {skipped} past the gap" if skipped else "")
