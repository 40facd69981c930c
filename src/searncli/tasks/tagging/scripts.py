"""Edit scripts: how to get from a word to its lemma, in a form that holds for other words too.

A script has five parts between tabs: a change of case, then a prefix and a suffix, each with its replacement.
"""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

CASES: Mapping[str, Callable[[str], str]] = {"lower": str.lower, "same": str, "title": str.capitalize}
UNCHANGED = "same\t\t\t\t"
_SHORTEST_STEM, _LONGEST_SEARCHED = 3, 60


@lru_cache(1 << 16)  # each fold of the training data has much the same words
def script_of(word: str, result: str, cases: Sequence[str] = tuple(CASES)) -> str:
    """Return the script that turns `word` into `result` and keeps as much of the word as it can.

    If several changes of case keep as much, the first in `cases` wins.
    """
    cased = {case: CASES[case](word) for case in cases}
    stems = {case: (0, 0, _common_prefix_length(each, result)) for case, each in cased.items()}
    if result not in cased.values() and max(stems.values())[2] < _SHORTEST_STEM:
        for case, each in cased.items():
            matcher = SequenceMatcher(None, each[:_LONGEST_SEARCHED], result[:_LONGEST_SEARCHED])
            if (found := matcher.find_longest_match()).size >= _SHORTEST_STEM:
                stems[case] = found.a, found.b, found.size
    case = max(cases, key=lambda each: stems[each][2])
    old, new, size = stems[case]
    return "\t".join([case, cased[case][:old], result[:new], cased[case][old + size :], result[new + size :]])


def _common_prefix_length(first: str, second: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def applied(script: str, word: str) -> str | None:
    """Apply a script to a word. Return None if the word lacks its prefix or suffix, or nothing is left."""
    case, prefix, new_prefix, suffix, new_suffix = script.split("\t")
    word = CASES[case](word)
    if len(word) < len(prefix) + len(suffix) or not (word.startswith(prefix) and word.endswith(suffix)):
        return None
    return new_prefix + word[len(prefix) : len(word) - len(suffix)] + new_suffix or None


def is_script(text: str) -> bool:
    return text.count("\t") == UNCHANGED.count("\t") and text.partition("\t")[0] in CASES


def spelt(script: str) -> str:
    """Return the script in a form for people to read, such as `lower,-ies>y`."""
    case, prefix, new_prefix, suffix, new_suffix = script.split("\t")
    edits = [f"{prefix}>{new_prefix}-", f"-{suffix}>{new_suffix}"]
    return ",".join([case, *(edit for edit in edits if edit not in (">-", "->"))])
