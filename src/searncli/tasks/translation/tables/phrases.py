"""The phrase table, and its estimation from aligned text (Koehn, Och and Marcu 2003)."""

from dataclasses import dataclass

import numpy as np

from searncli.runtime.arrays import Floats, Ints, Reals
from searncli.tasks.translation.tables.boxes import Spans, consistent_boxes, orientations
from searncli.tasks.translation.tables.discounts import interpolate
from searncli.tasks.translation.tables.links import Links
from searncli.tasks.translation.tables.text import Text

REORDERING_PRIOR = 1.5  # how many occurrences the corpus's distribution is worth; Moses adds 0.5 to each of 3


@dataclass(frozen=True)
class PhraseTable:
    """Phrase pairs with their translation and reordering scores. Each pair is an entry."""

    sources: Text  # a line for each entry
    targets: Text  # a line for each entry; an empty one deletes its source
    scores: Reals  # [entry, 4]; the natural logs of p(f|e), lex(f|e), p(e|f) and lex(e|f)
    # [entry, 6]; log-probabilities of monotone, swap, discontinuous: to the previous phrase, then to the next
    reordering: Reals
    counts: Reals  # [entry]; how often the pair was seen

    def __len__(self) -> int:
        return len(self.counts)


def extract(
    source: Text,
    target: Text,
    links: Links,
    *,
    longest_source: int,
    longest_target: int,
    deletions: bool,
    smooth: bool = True,
) -> PhraseTable:
    """Score every pair of phrases that is consistent with the links.

    With `deletions`, an unlinked source word also pairs with the empty phrase. With `smooth`, both phrase
    probabilities are discounted by Kneser-Ney (Foster, Kuhn and Johnson 2006).
    """
    rows, columns = consistent_boxes(source, target, links, longest_source, longest_target)
    previous, following = orientations(source, target, links, rows, columns)
    sources, targets = links.tokens(source, target)
    source_weights, _ = _lexical_weights(target, source, targets, sources)
    target_weights, deletion_weights = _lexical_weights(source, target, sources, targets)
    direct = _span_sums(target_weights, columns)
    if deletions:
        unlinked = np.setdiff1d(np.arange(len(source.words)), sources)
        rows = Spans.concatenate(rows, Spans(unlinked, np.ones_like(unlinked)))
        columns = Spans.concatenate(columns, Spans(np.zeros_like(unlinked), np.zeros_like(unlinked)))
        direct = np.append(direct, deletion_weights)

    source_phrases, target_phrases = _number_phrases(source, rows), _number_phrases(target, columns)
    keys = source_phrases * (target_phrases.max(initial=0) + 1) + target_phrases
    _, boxes, entries, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    source_phrases, target_phrases = source_phrases[boxes], target_phrases[boxes]

    scores = np.empty((len(boxes), 4), np.float32)
    scores[:, 0] = _log_conditional(counts, source_phrases, target_phrases, smooth)
    scores[:, 1] = _highest_weights(_span_sums(source_weights, rows), entries, len(boxes))
    scores[:, 2] = _log_conditional(counts, target_phrases, source_phrases, smooth)
    scores[:, 3] = _highest_weights(direct, entries, len(boxes))
    oriented = entries[: len(previous)]  # a deletion has no place in the target, so no orientation
    reordering = np.hstack([_reordering(side, oriented, len(boxes)) for side in (previous, following)])
    return PhraseTable(
        rows.text(source, boxes), columns.text(target, boxes), scores, reordering, counts.astype(np.float32)
    )


def _number_phrases(text: Text, spans: Spans) -> Ints:
    """Number the spans, so that spans with the same words share a number. The empty phrase is 0."""
    phrases, used = np.zeros(len(spans.starts), np.int64), 1
    for length, ngrams in enumerate(text.ngrams(int(spans.lengths.max(initial=0))), 1):
        boxes = spans.lengths == length
        phrases[boxes] = used + ngrams[spans.starts[boxes]]
        used += int(ngrams.max()) + 1
    return phrases


def _log_conditional(counts: Ints, phrases: Ints, given: Ints, smooth: bool) -> Floats:
    """Return log p(phrase | given) for each entry."""
    if smooth:
        probabilities, _ = interpolate(counts, given, np.bincount(phrases)[phrases] / len(phrases))
    else:
        probabilities = counts / np.bincount(given, counts)[given]
    return np.log(probabilities)


def _lexical_weights(given: Text, text: Text, given_tokens: Ints, tokens: Ints) -> tuple[Floats, Floats]:
    """Return the log lexical weights of the tokens of `text`, and of the unlinked tokens of `given`.

    The first is w(word | linked word), averaged over the token's links. The second is w(nothing | word). A
    consistent box holds all the links of its words, so a token weighs the same in every box.
    """
    unlinked = np.setdiff1d(np.arange(len(text.words)), tokens)
    unlinked_given = np.setdiff1d(np.arange(len(given.words)), given_tokens)
    # An unlinked token is linked to nothing: token -1, whose word is one past the vocabulary.
    tokens = np.concatenate([tokens, unlinked, np.full_like(unlinked_given, -1)])
    given_tokens = np.concatenate([given_tokens, np.full_like(unlinked, -1), unlinked_given])
    words = np.append(text.words, text.types)[tokens]
    given_words = np.append(given.words, given.types)[given_tokens]
    pairs = np.unique(given_words * (text.types + 1) + words, return_inverse=True)[1]
    weights = np.bincount(pairs)[pairs] / np.bincount(given_words)[given_words]
    real = tokens >= 0
    means = np.bincount(tokens[real], weights[real]) / np.bincount(tokens[real])
    return np.log(means), np.log(weights[~real])


def _span_sums(values: Floats, spans: Spans) -> Floats:
    totals = np.append(0.0, np.cumsum(values))
    sums: Floats = totals[spans.ends] - totals[spans.starts]
    return sums


def _highest_weights(weights: Floats, entries: Ints, size: int) -> Floats:
    """Return each entry's highest weight, since a pair may be seen with several inner alignments."""
    highest = np.full(size, -np.inf)
    np.maximum.at(highest, entries, weights)
    return highest


def _reordering(seen: Ints, entries: Ints, size: int) -> Reals:
    """Return the smoothed log-probability of each orientation, as [entry, 3]."""
    overall = (np.bincount(seen, minlength=3) + 1) / (len(seen) + 3)
    counts = np.bincount(3 * entries + seen, minlength=3 * size).reshape(size, 3) + REORDERING_PRIOR * overall
    logs: Floats = np.log(counts / counts.sum(axis=1, keepdims=True))
    return logs.astype(np.float32)
