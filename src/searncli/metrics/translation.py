"""BLEU as sacreBLEU computes it and NIST as mteval-v13a does, against any number of references."""

from collections.abc import Callable, Sequence

import numpy as np

from searncli.data.corpus import Corpus
from searncli.data.formats.parallel import translations_of
from searncli.metrics import bleu, nist
from searncli.metrics.ngrams import References
from searncli.metrics.report import Report, Scores
from searncli.metrics.tokenizers import TOKENIZERS
from searncli.runtime.arrays import Floats
from searncli.runtime.errors import SearnError
from searncli.version import __version__


def score_translations(
    gold: Corpus,
    predicted: Corpus,
    tokenizer: str = "13a",
    lowercase: bool = False,
    by_sentence: bool = False,
) -> Report:
    """Score the columns `translation`. With `by_sentence`, each line number is a label with its scores."""
    if tokenizer not in TOKENIZERS:
        raise SearnError(f"unknown tokenizer {tokenizer!r}; choose from {', '.join(TOKENIZERS)}")
    if len(gold) != len(predicted):
        raise SearnError(
            f"the gold has {len(gold)} lines, but the prediction has {len(predicted)}; "
            "give one translation for each line of the gold, and an empty line where there is none"
        )
    references, hypotheses = scored_words(gold, predicted, tokenizer, lowercase)
    for_bleu, for_nist = (
        sentence_statistics(each, references, hypotheses) for each in (bleu.statistics, nist.statistics)
    )
    numbers = {len(lengths) for lengths in references.lengths if lengths}
    return Report(
        _overall(for_bleu, for_nist),
        _by_line(for_bleu, for_nist) if by_sentence else {},
        f"metric:bleu,nist|references:{max(numbers) if len(numbers) == 1 else 'varied'}"
        f"|case:{'lower' if lowercase else 'mixed'}|tokenizer:{tokenizer}|smoothing:exp"
        f"|version:{__version__}",
    )


def scored_words(
    gold: Corpus, predicted: Corpus, tokenizer: str, lowercase: bool
) -> tuple[References, list[list[str]]]:
    """The references and the hypotheses, as the words that are compared."""

    def words(line: str) -> list[str]:
        return TOKENIZERS[tokenizer](line.lower() if lowercase else line)

    references = References([list(filter(None, map(words, lines))) for lines in translations_of(gold)])
    if not any(references.lengths):
        raise SearnError("every reference is empty; give the gold first, and then the prediction")
    hypotheses = [words(" ".join(lines)) for lines in translations_of(predicted)]
    return references, hypotheses


def sentence_statistics(
    statistics: Callable[[References, int, Sequence[str]], list[float]],
    references: References,
    hypotheses: Sequence[Sequence[str]],
) -> Floats:
    """[sentence, statistic]."""
    return np.array([statistics(references, *each) for each in enumerate(hypotheses)], np.float64)


def _overall(for_bleu: Floats, for_nist: Floats) -> Scores:
    totals = for_bleu.sum(axis=0)
    return {
        "bleu": float(bleu.corpus_score(totals)),
        "nist": float(nist.corpus_score(for_nist.sum(axis=0))),
        "sentence_bleu": float(bleu.sentence_score(for_bleu).mean()),
        "brevity_penalty": float(bleu.brevity_penalty(totals)),
        "length_ratio": float(totals[bleu.LENGTH] / totals[bleu.REFERENCE_LENGTH]),
        **{f"precision_{n}": 100 * float(share) for n, share in enumerate(bleu.precisions(totals), 1)},
        "sentences": len(for_bleu),
    }


def _by_line(for_bleu: Floats, for_nist: Floats) -> dict[str, Scores]:
    rows = np.column_stack([bleu.effective_order_score(for_bleu), nist.sentence_score(for_nist)]).tolist()
    return {str(line): {"bleu": row[0], "nist": row[1]} for line, row in enumerate(rows, 1)}
