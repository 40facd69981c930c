"""Footnote marks and markup, which stand among a text's words and are no part of its sentences' grammar.

A splitter is shown the text without them, so it finds the same words and sentences as in clean text. They are
then put back as tokens of their own.
"""

import re
from collections.abc import Callable

import numpy as np

from searncli.data.blanks import SingleSpaced, code_points, text_of
from searncli.runtime.arrays import Bools, Ints
from searncli.text.word_breaks import between_words

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹†‡"
_EMPHASIS = (r"\*", "_", "`")
# Each alternative starts with a plain character, which lets `re` skip ahead quickly.
_KINDS = [
    r"\[\^?\d{1,3}(?:[,\u2013-] ?\d{1,3}){0,9}\]",  # [1], [2, 3] and [^4]
    r"\[(?<=[\w.,;:!?\"”)\]].)[^\[\]\n]{1,24}\](?![\w(\]])",  # [a] or [citation needed], if it touches a word
    *(rf"{mark}(?:(?<=\w\w\w.)|(?<=\W.))[{_RAISED}]*" for mark in _RAISED),  # but not in m² or km²
    r"</?[A-Za-z][\w:-]{0,30}+(?: [\w:-]+=[^<>\n]{1,300})? ?/?>",
    r"&(?:nbsp|quot|[mn]dash|hellip|[lr]dquo|[lr]aquo);",
    r"\[(?=[^\[\]\n]{1,200}\]\()|\]\([^\s()]{1,300}\)",  # what surrounds the text of a Markdown link
    # Markdown's emphasis and code, before a word or after one.
    *(rf"{mark}(?<![\w{mark}].){mark}{{0,2}}+(?=[^\W_])" for mark in _EMPHASIS),
    *(rf"{mark}(?<=[\w.,;:!?\"”)。].)(?<!__){mark}{{0,2}}+(?![\w*])" for mark in _EMPHASIS),
]
_MARKUP = re.compile("|".join(_KINDS))
_NOT_SHOWN = 0x200B  # a zero-width space, which `SingleSpaced` leaves out
_HANDLE = re.compile(r"[@#]\w*$")  # whose last character may be an underscore


def around_markup(
    text: str, split: Callable[[str], tuple[Ints, Bools]], is_known: Callable[[str], bool]
) -> tuple[Ints, Bools]:
    """Return what `Splitter.split` does, given a function that does so for text with no markup."""
    found = (
        each.span()
        for each in _MARKUP.finditer(text)
        if each[0][0] != "_" or not _HANDLE.search(text, max(each.start() - 40, 0), each.start())
    )
    marks = between_words(text, found, is_known)
    if not marks:
        return split(text)
    codes = code_points(text)
    is_last, shown = codes == ord("\n"), codes.copy()  # [offset]
    is_end = is_last | (codes == ord(" "))  # whether a token ends there
    for start, end in marks:
        shown[start:end] = _NOT_SHOWN
        if text[end].isalnum():
            shown[start] = ord(" ")
        is_end[[start, end]] = True
        if text[start] == "[":
            is_end[[start + 1, end - 1]] = True
        elif text[start] == "]":
            is_end[[start + 1, start + 2, end - 1]] = True
    clean = SingleSpaced.of(text_of(shown), wrapped=False)
    if clean.text:
        ends, ends_sentence = split(clean.text)
        is_end[clean.places[ends - 1] + 1] = True
        is_last[clean.places[ends[ends_sentence] - 1] + 1] = True
    for start, end in marks:
        before = start - (start > 0 and text[start - 1] == " ")
        if is_last[before] and text[before] != "\n" and not _opens(text, start, end):
            is_last[before], is_last[end] = False, True
    ends = np.flatnonzero(is_end[1:] & (codes[:-1] != ord(" ")) & (codes[:-1] != ord("\n"))) + 1
    return ends, is_last[ends]


def _opens(text: str, start: int, end: int) -> bool:
    """Return whether markup after a sentence's stop belongs to the next sentence, as `<b>` does."""
    if text[start] == "<":
        return text[start + 1] != "/"
    return text[start - 1] == " " and text[end] not in " \n"
