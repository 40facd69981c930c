"""The default templates of tagging."""

WORDS = """
    w.form | w.norm | w-1.norm | w-2.norm | w+1.norm | w+2.norm
    w-1.norm w.norm | w.norm w+1.norm | w-1.norm w+1.norm
    w.norm.prefix1 | w.norm.prefix2 | w.norm.prefix3 | w.norm.prefix4
    w.norm.suffix1 | w.norm.suffix2 | w.norm.suffix3 | w.norm.suffix4 | w.norm.suffix5
    w-1.norm.suffix3 | w+1.norm.suffix3 | w+1.norm.suffix2
    w.shape | w-1.outline | w+1.outline | w-1.case w.case w+1.case
"""

HISTORY = """
    w-1.label | w-2.label w-1.label | w-1.label w.norm | w-1.label w+1.norm | w-1.label w.norm.suffix2
"""

DICTIONARY = """
    w.seen | w.seen_exact | w+1.seen | w+2.seen | w-1.label w.seen | w.seen w+1.seen | w.norm w+1.seen
    w-1.label w+1.seen | w+1.seen w+2.seen | w.seen_case w.case w-1.case
"""

# These templates are repeated for each further column of the input, whose name replaces `{0}`.
COLUMN = """
    w.{0} | w-1.{0} | w+1.{0} | w+2.{0} | w-1.{0} w.{0} | w.{0} w+1.{0} | w.{0} w.norm | w.{0} w-1.label
    w.{0} w.norm.suffix2
"""
