"""Scores for outputs that are sequences of tokens, whatever their length: edit distance and exact matches."""

from collections.abc import Sequence

from searncli.metrics.breakdown import Mark, Pair, SentenceDiff
from searncli.metrics.report import Report, percent
from searncli.version import __version__

Tokens = Sequence[str]


def edit_distance(truth: Tokens, output: Tokens) -> int:
    """Return the fewest insertions, deletions and substitutions that turn one sequence into the other."""
    return _distances(truth, output)[-1][-1]


def score_sequences(truths: Sequence[Tokens], outputs: Sequence[Tokens]) -> Report:
    """Return the share of outputs that are wholly right, and the edits for each hundred true tokens."""
    edits = [edit_distance(truth, output) for truth, output in zip(truths, outputs, strict=True)]
    tokens = sum(map(len, truths))
    scores = {
        "exact_match": percent(edits.count(0), len(edits)),
        "error_rate": percent(sum(edits), max(tokens, 1)),
        "edits": sum(edits),
        "tokens": tokens,
        "sentences": len(edits),
    }
    return Report(scores, {}, f"metric:edit-distance|version:{__version__}")


def diff_sequences(source: Tokens, truth: Tokens, output: Tokens, file: str, line: int) -> SentenceDiff:
    """Return the truth and the output side by side, with one error for each edit."""
    return diff_of_rows(source, _aligned(truth, output), file, line)


def diff_of_rows(source: Tokens, rows: Sequence[tuple[str, str]], file: str, line: int) -> SentenceDiff:
    """Return the diff in which each true token stands beside its predicted one. A gap is empty."""

    def mark(position: int, token: str) -> Mark | None:
        return Mark(position, position + 1, token) if token else None

    pairs = [Pair(mark(n, wanted), mark(n, found)) for n, (wanted, found) in enumerate(rows)]
    return SentenceDiff(file, [line] * len(rows), [found for _, found in rows], pairs, " ".join(source))


def _distances(truth: Tokens, output: Tokens) -> list[list[int]]:
    """Return [i][j]: the edit distance between `truth[:i]` and `output[:j]`."""
    table = [list(range(len(output) + 1))]
    for wanted in truth:
        above, row = table[-1], [len(table)]
        for j, found in enumerate(output):
            row.append(min(above[j] + (wanted != found), above[j + 1] + 1, row[j] + 1))
        table.append(row)
    return table


def _aligned(truth: Tokens, output: Tokens) -> list[tuple[str, str]]:
    """Return each true token beside its predicted one, along a cheapest series of edits. A gap is empty."""
    table, i, j, rows = _distances(truth, output), len(truth), len(output), []
    while i or j:
        if i and j and table[i][j] == table[i - 1][j - 1] + (truth[i - 1] != output[j - 1]):
            i, j = i - 1, j - 1
            rows.append((truth[i], output[j]))
        elif i and table[i][j] == table[i - 1][j] + 1:
            i -= 1
            rows.append((truth[i], ""))
        else:
            j -= 1
            rows.append(("", output[j]))
    return rows[::-1]
