"""The scores of the CoNLL 2018 shared task (Zeman et al. 2018), for output that has its own tokenisation.

The gold and the prediction must spell the same characters, apart from white space. A token, a sentence or a
word matches if it covers the same span of those characters. The words of a multiword token, such as `de` and
`el` for Spanish `del`, have no spans of their own, and so are aligned by their forms.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from searncli.data import MISSING, Column, Corpus
from searncli.data.dependencies import ROOT, read_heads
from searncli.data.tokens import TOKEN, token_offsets
from searncli.data.typography import INVISIBLE, JOINERS
from searncli.io.formats.writing import TAG_FIELDS
from searncli.metrics.report import Report, Scores, f_scores
from searncli.metrics.skipped import predicted_heads, skipped_tag_words, warn_of_skipped
from searncli.metrics.tags import number_jointly
from searncli.runtime.arrays import Bools, Ints, offsets_of, owners
from searncli.runtime.errors import SearnError
from searncli.version import __version__

_UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person Polarity "  # noqa: SIM905
    "Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
_UNALIGNED = -2  # stands for the gold partner of a word that has none; it must differ from ROOT
_UNSEEN = re.compile(rf"[\s{INVISIBLE}{JOINERS}]")  # Splitting makes no token of an invisible mark.


@dataclass(frozen=True)
class _Segmentation:
    """A segmentation is a corpus's text, with the character offsets of its sentences, tokens and words."""

    text: str  # without white space
    tokens: Ints  # [token + 1]; offsets in the text
    sentences: Ints  # [sentence + 1]; offsets in the text
    starts: list[int]  # [word]; where the word's token starts
    ends: list[int]  # [word]; where the word's token ends
    multiword: list[bool]  # [word]; whether its token has several words
    forms: list[str]  # [word]; in lower case

    @classmethod
    def of(cls, corpus: Corpus) -> "_Segmentation":
        first_words = token_offsets(corpus)  # [token + 1]
        token_of = owners(first_words)  # [word]
        surface = corpus.column(TOKEN if TOKEN in corpus.layers else "form").take(first_words[:-1])
        written = surface.map(lambda token: normalize("NFD", _UNSEEN.sub("", token))).strings()
        tokens = offsets_of(np.array(list(map(len, written)), np.int64))
        multiword: list[bool] = (np.diff(first_words) > 1)[token_of].tolist()
        forms = [
            (normalize("NFD", form) if is_part else written[token]).lower()
            for form, is_part, token in zip(corpus.column("form").strings(), multiword, token_of, strict=True)
        ]
        starts = tokens[token_of]
        ends = tokens[token_of + 1]
        sentences = np.append(starts, tokens[-1])[corpus.offsets]
        return cls("".join(written), tokens, sentences, starts.tolist(), ends.tolist(), multiword, forms)

    def is_in_region(self, word: int, end: int) -> bool:
        """Return whether a word belongs to the region of multiword tokens that so far ends at `end`."""
        if word == len(self.forms):
            return False
        return self.starts[word] < end if self.multiword[word] else self.ends[word] <= end

    def region_end(self, word: int, end: int) -> int:
        """Return where that region ends once it has this word. Only a multiword token can extend it."""
        return max(end, self.ends[word]) if self.multiword[word] else end


def score_aligned(gold: Corpus, predicted: Corpus, roles: Sequence[str]) -> Report:
    """Return the scores of the segmentation and of the columns `roles`, and of any other predicted tags.

    Every overall figure is an F1. The report also has a label for each, with its precision and recall.
    """
    gold_text = _Segmentation.of(gold)
    predicted_text = _Segmentation.of(predicted)
    _check_same_text(gold, predicted, gold_text, predicted_text)
    alignment = np.array(list(_align_words(gold_text, predicted_text)), np.int64).reshape(-1, 2)
    rows = {
        "tokens": _span_scores(gold_text.tokens, predicted_text.tokens),
        "sentences": _span_scores(gold_text.sentences, predicted_text.sentences),
        "words": f_scores(len(alignment), gold.tokens, predicted.tokens),
    }
    metrics = {f"{name}_f1": row["f1"] for name, row in rows.items()}
    skipped = skipped_tag_words(gold, predicted, ["head"] if "head" in roles else roles)
    warn_of_skipped(predicted, skipped)
    for name, correct in _correct_words(gold, predicted, alignment[~skipped[alignment[:, 1]]], roles).items():
        rows[name] = f_scores(int(correct.sum()), gold.tokens, predicted.tokens)
        metrics[name] = rows[name]["f1"]
    return Report(metrics, rows, f"metric:conll2018|column:{','.join(roles)}|version:{__version__}")


def _correct_words(
    gold: Corpus, predicted: Corpus, alignment: Ints, roles: Sequence[str]
) -> dict[str, Bools]:
    """Return, for each metric, whether each aligned word is right.

    `alignment` has shape [pair, 2], and holds the index of a gold word and of its predicted word.
    """
    gold_words, predicted_words = alignment.T

    def agree(role: str) -> Bools:
        true = _scored_column(gold, role).take(gold_words)
        found = _scored_column(predicted, role).take(predicted_words)
        _, gold_ids, predicted_ids = number_jointly(true, found)
        equal: Bools = gold_ids == predicted_ids
        # The shared task accepts any lemma where the gold has none.
        return equal | (true.ids == MISSING) if role == "lemma" else equal

    correct = {role: agree(role) for role in TAG_FIELDS if role in roles or role in predicted.layers}
    if "head" not in roles:
        correct["accuracy"] = np.all([correct[role] for role in roles], axis=0)
        return correct

    # [predicted word], and two last entries, which UNKNOWN and ROOT index
    to_gold = np.full(predicted.tokens + 2, _UNALIGNED)
    to_gold[predicted_words] = gold_words
    to_gold[ROOT] = ROOT
    gold_heads = _heads(gold, read_heads(gold))
    heads = to_gold[_heads(predicted, predicted_heads(predicted))[predicted_words]]  # [pair]; as gold words
    is_reversed = (heads >= 0) & (gold_heads[np.maximum(heads, 0)] == gold_words)
    correct["uas"] = gold_heads[gold_words] == heads
    correct["las"] = correct["uas"] & agree("deprel")
    correct["undirected"] = correct["uas"] | is_reversed
    return correct


def _check_same_text(
    gold: Corpus, predicted: Corpus, gold_text: _Segmentation, predicted_text: _Segmentation
) -> None:
    """Raise SearnError at the first character in which the two texts differ, if there is one."""
    if gold_text.text == predicted_text.text:
        return
    shared = min(len(gold_text.text), len(predicted_text.text))
    offset = next((n for n in range(shared) if gold_text.text[n] != predicted_text.text[n]), shared)

    def where(corpus: Corpus, text: _Segmentation) -> str:
        word = int(np.searchsorted(text.ends, offset, "right"))
        return corpus.where(min(word, corpus.tokens - 1))

    quoted = slice(offset, offset + 20)
    raise SearnError(
        f"{where(predicted, predicted_text)}: the text goes on with {predicted_text.text[quoted]!r}, "
        f"but at {where(gold, gold_text)} with {gold_text.text[quoted]!r}; "
        "decode the gold's own text, and score that output"
    )


def _span_scores(gold: Ints, predicted: Ints) -> Scores:
    """Return the precision, recall and F1 of the spans between consecutive offsets."""
    matched = set(pairwise(gold.tolist())) & set(pairwise(predicted.tolist()))
    return f_scores(len(matched), len(gold) - 1, len(predicted) - 1)


def _align_words(gold: _Segmentation, predicted: _Segmentation) -> Iterator[tuple[int, int]]:
    """Yield the indices of each gold word and predicted word that correspond, in order."""
    g = p = 0  # the next gold word and the next predicted word
    while g < len(gold.forms) and p < len(predicted.forms):
        if gold.multiword[g] or predicted.multiword[p]:
            gold_words, predicted_words = _multiword_region(gold, predicted, g, p)
            for i, j in _longest_common_subsequence(gold.forms[gold_words], predicted.forms[predicted_words]):
                yield gold_words.start + i, predicted_words.start + j
            g = gold_words.stop
            p = predicted_words.stop
        elif (gold.starts[g], gold.ends[g]) == (predicted.starts[p], predicted.ends[p]):
            yield g, p
            g += 1
            p += 1
        elif gold.starts[g] <= predicted.starts[p]:
            g += 1
        else:
            p += 1


def _multiword_region(gold: _Segmentation, predicted: _Segmentation, g: int, p: int) -> tuple[slice, slice]:
    """Return the gold words and the predicted words under a run of overlapping multiword tokens.

    The run begins at gold word `g` or at predicted word `p`, at least one of which is in a multiword token.
    """
    end = gold.ends[g] if gold.multiword[g] else predicted.ends[p]
    # An ordinary word that starts before the multiword token is outside the region.
    if not predicted.multiword[p] and predicted.starts[p] < gold.starts[g]:
        p += 1
    elif not gold.multiword[g] and gold.starts[g] < predicted.starts[p]:
        g += 1
    first_g, first_p = g, p
    while gold.is_in_region(g, end) or predicted.is_in_region(p, end):
        if g < len(gold.forms) and (p == len(predicted.forms) or gold.starts[g] <= predicted.starts[p]):
            end = gold.region_end(g, end)
            g += 1
        else:
            end = predicted.region_end(p, end)
            p += 1
    return slice(first_g, g), slice(first_p, p)


def _longest_common_subsequence(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the index in `first` and the index in `second` of each item of a longest common subsequence."""
    # length[i][j] is the length of such a subsequence of first[i:] and second[j:].
    length = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for i in reversed(range(len(first))):
        for j in reversed(range(len(second))):
            diagonal = length[i + 1][j + 1] + (first[i] == second[j])
            length[i][j] = max(length[i + 1][j], length[i][j + 1], diagonal)
    i = j = 0
    while i < len(first) and j < len(second):
        if first[i] == second[j]:
            yield i, j
            i += 1
            j += 1
        elif length[i][j] == length[i + 1][j]:
            i += 1
        else:
            j += 1


def _scored_column(corpus: Corpus, role: str) -> Column:
    """Return a column as the shared task compares it, with only universal features and relations."""
    column = corpus.column(role)
    if role == "feats":
        return column.map(_universal_features)
    if role == "deprel":
        return column.map(lambda label: label.partition(":")[0])
    return column


def _universal_features(feats: str) -> str | None:
    universal = [feature for feature in feats.split("|") if feature.partition("=")[0] in _UNIVERSAL_FEATURES]
    return "|".join(sorted(universal)) or None


def _heads(corpus: Corpus, heads: Ints) -> Ints:
    """Return these heads as indices among all the words of the corpus. ROOT and UNKNOWN stay as they are."""
    return np.where(heads < 0, heads, heads + corpus.offsets[owners(corpus.offsets)])
