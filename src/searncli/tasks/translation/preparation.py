"""Makes the tables that a translation model saves from parallel text."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from itertools import chain

import numpy as np

from searncli.data import Corpus
from searncli.io.formats.parallel import read_translations, translations_of
from searncli.io.formats.reading import Reading
from searncli.io.streams.inputs import read_lines
from searncli.runtime.arrays import Ints
from searncli.runtime.errors import SearnError, log
from searncli.runtime.random import seeds_of, uniform
from searncli.runtime.tables import Tables
from searncli.tasks.translation.phrasebook import Phrasebook
from searncli.tasks.translation.settings import TranslationSettings
from searncli.tasks.translation.tables.alignment import align, symmetrise
from searncli.tasks.translation.tables.arpa import read_arpa
from searncli.tasks.translation.tables.language_model import LanguageModel, estimate
from searncli.tasks.translation.tables.links import Links, parse_links
from searncli.tasks.translation.tables.moses import read_phrase_table
from searncli.tasks.translation.tables.phrases import PhraseTable, extract
from searncli.tasks.translation.tables.text import RESERVED, as_written, number, tokens_of
from searncli.text.rules import RuleSplitter
from searncli.text.splitter import tokenize
from searncli.text.truecasing import Truecaser, learn_casing

Words = list[str]
# A line is translated whole, however many sentences it has. The target's spacing must be restored afterwards.
_RULES = {"source": RuleSplitter(sentences=False), "target": RuleSplitter(sentences=False, parts_words=False)}
_PRACTICE_SHARE = 0.2
_MOST_LACKING = 0.5  # Training warns if a larger share of the source tokens is in no phrase.
_MOST_UNKNOWN = 0.3  # Training warns if the user's language model lacks more of the target tokens.
# The most source words in a pair that weights are learned on. A roll-out from each state of a pair takes time
# that is quadratic in its length.
_LONGEST_PRACTICE = 500


def splitter(raw: bool, casing: Sequence[str], side: str) -> Callable[[str], Words]:
    """Return the function that turns a line of the source or the target into the model's words."""
    if not raw:
        return tokens_of
    truecaser = Truecaser(casing)
    return lambda line: truecaser.apply(tokenize(line, _RULES[side]))


def _words_and_casing(lines: Sequence[str], raw: bool, side: str) -> tuple[Sequence[str], Iterable[Words]]:
    """Return the usual casing of the words in these lines, and each line as the model's words."""
    if not raw:
        return [], map(tokens_of, lines)
    tokenized = [tokenize(line, _RULES[side]) for line in lines]
    casing = learn_casing(tokenized)
    return casing, map(Truecaser(casing).apply, tokenized)


class Bitext:
    """The training pairs as word ids, with any tables that the user gave. Only first references are used."""

    def __init__(self, settings: TranslationSettings, truth: Corpus, encoding: str) -> None:
        self.settings, self.truth, self.encoding = settings, truth, encoding
        sources = list(map(" ".join, truth.sentences("form")))
        targets = [each[0] if each else "" for each in translations_of(truth)]
        more = (read_translations([path], Reading(encoding=encoding)) for path in settings.target_text)
        further = [line for corpus in more for lines in translations_of(corpus) for line in lines]
        self.source_words: dict[str, int] = {}
        self.target_words = {word: place for place, word in enumerate(RESERVED)}
        self.source_casing, source = _words_and_casing(sources, settings.raw, "source")
        self.target_casing, target = _words_and_casing(targets + further, settings.raw, "target")
        self.source = number(source, self.source_words)
        self.target = number(target, self.target_words)  # the further text follows the pairs' targets
        self.pairs = np.flatnonzero(
            (np.diff(self.source.offsets) > 0) & (np.diff(self.target.offsets)[: len(truth)] > 0)
        )
        if not len(self.pairs):
            raise SearnError(f"{truth.files.values[0]}: no line has words on both sides; give parallel text")

        self.given_table = self.given_model = None
        if settings.phrase_table:
            self.given_table = read_phrase_table(
                settings.phrase_table, encoding, self.source_words, self.target_words
            )
        if settings.language_model:
            self.given_model = read_arpa(settings.language_model, encoding, self.target_words)
            self._warn_of_unknown_words(self.given_model)

    def _warn_of_unknown_words(self, model: LanguageModel) -> None:
        """Warn if the user's language model lacks much of the target text, and name the commonest words."""
        counts = np.bincount(self.target.take(self.pairs).words)
        unknown = [word for word in np.flatnonzero(counts).tolist() if not model.knows(word)]
        if (share := counts[unknown].sum() / counts.sum()) > _MOST_UNKNOWN:
            spellings = as_written(self.target_words)
            commonest = sorted(unknown, key=lambda word: -counts[word])[:3]
            log.warning(
                "%s: this language model lacks %.0f%% of the target words in training, such as %s; "
                "give one of the target language, with the same tokens and letter case",
                self.settings.language_model,
                100 * share,
                ", ".join(repr(spellings[word]) for word in commonest),
            )

    def practice(self, seed: int) -> Ints:
        """Choose the pairs to hold out for learning the weights, and return their indices in `pairs`."""
        order = np.argsort(uniform(seeds_of(seed, np.arange(len(self.pairs))), "practice"), kind="stable")
        count = min(self.settings.practice, max(1, int(len(order) * _PRACTICE_SHARE)))
        is_long = self.source.lengths[self.pairs] > _LONGEST_PRACTICE
        if is_long.any():
            log.warning(
                "%s: %d training pair(s) have over %d source words, and are used only for the tables%s; "
                "split them into sentences",
                self.truth.where(self.truth.offsets[self.pairs[is_long.argmax()]]),
                is_long.sum(),
                _LONGEST_PRACTICE,
                ", so no weights are learned" if is_long.all() else "",
            )
        return np.sort(order[~is_long[order]][:count])

    def links(self, executor: Executor, seed: int) -> Links | None:
        """Return the word alignments of `pairs`, or None if the user gave a phrase table."""
        from searncli.runtime.workers import run_all

        source, target = self.source.take(self.pairs), self.target.take(self.pairs)
        if self.given_table is not None:
            return None
        if path := self.settings.alignments:
            lines = _alignment_lines(path, self.encoding)
            own = [lines[line - 1] for line in self.truth.lines[self.truth.offsets[self.pairs]].tolist()]
            return parse_links(own, source, target, path)
        jobs = [(source, target, seed), (target, source, seed)]
        return symmetrise(source, target, *run_all(executor, align, jobs, "aligning"))

    def tables(self, links: Links | None, left_out: Ints) -> Tables:
        """Make the tables without the pairs at the indices `left_out`, unless no pair would remain."""
        settings, places = self.settings, np.setdiff1d(np.arange(len(self.pairs)), left_out)
        places = places if len(places) else left_out
        pairs, by_word = self.pairs[places], settings.space == "word"
        text = self.target.take(np.append(pairs, np.arange(len(self.truth), len(self.target))))
        model = self.given_model or estimate(text, settings.order)
        table = self.given_table
        if table is None:
            assert links is not None
            table = extract(
                self.source.take(pairs),
                self.target.take(pairs),
                links.take(places),
                longest_source=settings.phrase_length,
                longest_target=1 if by_word else settings.phrase_length + 2,
                deletions=by_word,
            )
        casings = {"source_casing": self.source_casing, "target_casing": self.target_casing}
        return {
            **assemble(settings, table, model, list(self.source_words), list(self.target_words)),
            **casings,
        }

    def check_coverage(self, book: Phrasebook) -> None:
        """Refuse an empty phrase table, and warn if most source words are in no phrase."""
        settings = self.settings
        name = settings.phrase_table or settings.alignments or self.truth.files.values[0]
        if settings.phrase_table:
            remedy = "give the source side first, in the model's words and within mt.phrase_length"
        elif settings.alignments:
            remedy = "give links such as 0-0 1-2 on each line"
        else:
            remedy = "check that the two sides translate each other line by line"
        if not len(book.source_words):
            raise SearnError(f"{name}: this gives no usable phrase pair; {remedy}")
        if (lacking := np.mean(~np.isin(self.source.words, book.source_words))) > _MOST_LACKING:
            log.warning(
                "%s: %.0f%% of the source words in training are in no phrase pair, and will be copied; %s",
                name,
                100 * lacking,
                remedy,
            )


def check_pairs(settings: TranslationSettings, corpus: Corpus, parts: int, encoding: str) -> None:
    """Warn of pairs with an empty side, and check any alignments that the user gave.

    This runs before any pair is held out, so that counts and line numbers are those of the user's files.
    """
    translated = np.array(list(map(bool, translations_of(corpus))))
    if skipped := np.count_nonzero((corpus.lengths == 0) | ~translated):
        log.warning("skipped %d training pair(s) with an empty side", skipped)
    if path := settings.alignments:
        lines = _alignment_lines(path, encoding)
        if parts > 1 or len(lines) != len(corpus):
            raise SearnError(
                f"{path}: this has {len(lines)} lines, and the training text {len(corpus)} in "
                f"{parts} part(s); give one pair of files, and a line for each of their lines"
            )
        bitext = Bitext(TranslationSettings(), corpus, encoding)
        parse_links(lines, bitext.source, bitext.target, path)


def _alignment_lines(path: str, encoding: str) -> list[str]:
    return list(chain.from_iterable(batch.texts for batch in read_lines(path, encoding)))


def assemble(
    settings: TranslationSettings, table: PhraseTable, model: LanguageModel, source: Words, target: Words
) -> Tables:
    """Return the tables to save, without the phrase pairs that are too long for the settings."""
    targets_fit = (table.targets.lengths <= 1) | (settings.space == "phrase")
    fits = np.flatnonzero((table.sources.lengths <= settings.phrase_length) & targets_fit)
    table = PhraseTable(
        table.sources.take(fits),
        table.targets.take(fits),
        table.scores[fits],
        table.reordering[fits],
        table.counts[fits],
    )
    book = Phrasebook.of(table, model, settings.table_limit)
    return {
        "source_words": source,
        "target_words": target,
        "source_casing": [],
        "target_casing": [],
        **{f"phrases.{name}": array for name, array in book.arrays().items()},
        **{f"ngrams.{name}": array for name, array in model.arrays().items()},
    }
