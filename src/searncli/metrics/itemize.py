"""The breakdown of each metric. It rests on what that metric's scorer compares, so the two agree."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

import numpy as np

from searncli.data.corpus import Corpus
from searncli.data.dependencies import read_heads
from searncli.data.gaps import fully_labelled, with_same_gaps
from searncli.metrics import bleu, nist
from searncli.metrics.attachment import judged_arcs
from searncli.metrics.brackets import bracket_counts, scored_brackets
from searncli.metrics.breakdown import Breakdown, Contrast, Mark, Pair, paired
from searncli.metrics.chunks import chunk_counts, scored_chunks
from searncli.metrics.tags import number_jointly
from searncli.metrics.translation import scored_words, sentence_statistics
from searncli.runtime.arrays import Floats, Ints, run_sums


def itemize_tags(gold: Corpus, predicted: Corpus, roles: Sequence[str], partial: bool = False) -> Breakdown:
    """With several roles, a label is written with its role, as in `upos:NOUN`."""
    columns = {role: number_jointly(gold.column(role), predicted.column(role)) for role in roles}
    right = np.all([ours == theirs for _, ours, theirs in columns.values()], axis=0)
    counted = fully_labelled(gold, roles) | (not partial)

    def pairs(first: int, last: int) -> list[Pair]:
        found = []
        for position, token in enumerate(range(first, last)):
            for role, (names, *sides) in columns.items() if counted[token] else ():
                prefix = f"{role}:" if len(roles) > 1 else ""
                ours, theirs = (Mark(position, position + 1, prefix + names[side[token]]) for side in sides)
                found.append(Pair(ours, theirs))
        return found

    return _of_share(
        "accuracy", run_sums(right & counted, gold.offsets), run_sums(counted, gold.offsets), gold, pairs
    )


def itemize_mean(
    gold: Corpus, predicted: Corpus, roles: Sequence[str], metric: str, scores: Sequence[float]
) -> Breakdown:
    """A metric that is the mean of the sentences' own scores. The outputs are shown as tags."""
    statistics = np.column_stack([scores, np.ones(len(scores))])
    return Breakdown(metric, statistics, _ratio, itemize_tags(gold, predicted, roles).contrast)


def itemize_arcs(
    gold: Corpus, predicted: Corpus, metric: str, punctuation: bool, subtypes: bool, partial: bool = False
) -> Breakdown:
    names, ours, theirs, counted, right = judged_arcs(gold, predicted, punctuation, subtypes, partial)
    sides = (ours, read_heads(gold, partial)), (theirs, read_heads(predicted))

    def pairs(first: int, last: int) -> list[Pair]:
        ours, theirs = (
            [
                Mark(n, n + 1, names[labels[first + n]], int(heads[first + n]))
                for n in range(last - first)
                if counted[first + n]
            ]
            for labels, heads in sides
        )
        return list(map(Pair, ours, theirs))

    part, whole = (run_sums(each, gold.offsets) for each in (right[metric] & counted, counted))
    return _of_share(metric, part, whole, gold, pairs)


def itemize_chunks(
    gold: Corpus, predicted: Corpus, role: str, bare: bool, partial: bool = False
) -> Breakdown:
    predicted = with_same_gaps(predicted, gold, role) if partial else predicted
    ours, theirs = scored_chunks(gold, predicted, role, bare)
    sides = [(side.start, side.end, side.type) for side in (ours, theirs)]
    return _of_spans(chunk_counts(ours, theirs, gold.offsets), gold, ours.types, sides)


def itemize_brackets(gold: Corpus, predicted: Corpus) -> Breakdown:
    ours, theirs, before, _ = scored_brackets(gold, predicted)
    kept = np.flatnonzero(np.diff(before))  # brackets are scored over these words, but shown over all
    sides = [(kept[side.start], kept[side.end - 1] + 1, side.label) for side in (ours, theirs)]
    return _of_spans(bracket_counts(ours, theirs, before[gold.offsets]), gold, ours.labels, sides)


def itemize_translations(
    gold: Corpus, predicted: Corpus, metric: str, tokenizer: str, lowercase: bool
) -> Breakdown:
    """BLEU and NIST align nothing, so errors are the edits from the reference most like the output."""
    references, hypotheses = scored_words(gold, predicted, tokenizer, lowercase)
    sources = gold.sentences("form")
    statistics, score = {
        "bleu": (bleu.statistics, bleu.corpus_score),
        "nist": (nist.statistics, nist.corpus_score),
    }[metric]

    def contrast(sentence: int) -> Contrast:
        rows = _edits(references.sentences[sentence], hypotheses[sentence])
        ours, theirs = (
            [Mark(n, n + 1, row[side]) if row[side] else None for n, row in enumerate(rows)]
            for side in (0, 1)
        )
        pairs = list(map(Pair, ours, theirs))
        words, source = [word for _, word in rows], " ".join(sources[sentence])
        return Contrast(gold.files.values[0], [sentence + 1] * len(rows), words, pairs, source)

    return Breakdown(metric, sentence_statistics(statistics, references, hypotheses), score, contrast)


def _edits(references: Sequence[Sequence[str]], words: Sequence[str]) -> list[tuple[str, str]]:
    """A reference's words beside the predicted ones. A gap is an empty word."""
    reference = max(references, key=lambda each: SequenceMatcher(None, each, words).ratio(), default=())
    return [
        row
        for _, start, end, first, last in SequenceMatcher(None, reference, words).get_opcodes()
        for row in zip_longest(reference[start:end], words[first:last], fillvalue="")
    ]


def _of_spans(
    counts: tuple[Ints, Ints, Ints],
    gold: Corpus,
    names: Sequence[str],
    sides: Sequence[tuple[Ints, Ints, Ints]],
) -> Breakdown:
    """A side is its spans' starts, ends and labels, in the order of the starts."""

    def marks(side: tuple[Ints, Ints, Ints], first: int, last: int) -> list[Mark]:
        own = slice(*np.searchsorted(side[0], [first, last]))
        rows = zip(*(part[own].tolist() for part in side), strict=True)
        return [Mark(start - first, end - first, names[label]) for start, end, label in rows]

    def pairs(first: int, last: int) -> list[Pair]:
        return paired(*(marks(side, first, last) for side in sides))

    matched, in_gold, in_predicted = counts
    return _of_share("f1", 2 * matched, in_gold + in_predicted, gold, pairs)


def _of_share(
    metric: str, part: Ints, whole: Ints, gold: Corpus, pairs: Callable[[int, int], list[Pair]]
) -> Breakdown:
    """A metric that is one sum as a percentage of another. `pairs` takes a sentence's bounds."""
    words = gold.column("form").strings()

    def contrast(sentence: int) -> Contrast:
        first, last = gold.offsets[sentence : sentence + 2].tolist()
        file = gold.files.values[gold.files.ids[first] if first < last else 0]
        return Contrast(file, gold.lines[first:last].tolist(), words[first:last], pairs(first, last))

    return Breakdown(metric, np.column_stack([100.0 * part, whole]), _ratio, contrast)


def _ratio(totals: Floats) -> Floats:
    ratio: Floats = totals[..., 0] / np.maximum(totals[..., 1], 1)
    return ratio
