"""The default templates of chunking. Those with `{0}` stand once for each further column of the input."""

WORD = """
    w.form | w.norm | w-1.norm | w-2.norm | w+1.norm | w+2.norm | w-1.norm w.norm | w.norm w+1.norm
    w.norm.prefix2 | w.norm.prefix3 | w.norm.suffix1 | w.norm.suffix2 | w.norm.suffix3 | w.norm.suffix4
    w-1.norm.suffix3 | w+1.norm.suffix3
    w.shape | w-1.outline | w+1.outline | w-1.case w.case w+1.case
    w-1.label | w-2.label w-1.label | w-1.label w.norm | w-1.label w-1.norm | w-1.label w.outline
    w.seen | w+1.seen | w-1.label w.seen | w.seen w+1.seen
    w.seen_case w.case | w.seen_case w.case w-1.label | w+1.seen_case w+1.case
"""

WORD_COLUMN = """
    w-2.{0} | w-1.{0} | w.{0} | w+1.{0} | w+2.{0}
    w-2.{0} w-1.{0} | w-1.{0} w.{0} | w.{0} w+1.{0} | w+1.{0} w+2.{0}
    w-2.{0} w-1.{0} w.{0} | w-1.{0} w.{0} w+1.{0} | w.{0} w+1.{0} w+2.{0} | w.{0} w+1.{0} w+2.{0} w+3.{0}
    w-1.label w.{0} | w-1.label w-1.{0} w.{0} | w-1.label w.{0} w+1.{0} | w-2.label w-1.label w.{0}
    w.norm w.{0} | w.norm w+1.{0} | w-1.{0} w.norm | w-1.norm w.{0} | w.{0} w+1.norm
"""

# The evidence for a chunk's length is at its last word `e`, and in the pairs of neighbours inside it.
LENGTH = """
    length | length w.norm | length w-1.label | length w.outline | length w.seen
    e.norm | e+1.norm | e+2.norm | e-1.norm e.norm | e.norm e+1.norm | e+1.norm e+2.norm
    e.norm.suffix3 | e+1.norm.suffix3 | e.outline e+1.outline | e.seen e+1.seen | e+1.seen e+2.seen
    in.norm | in-1.norm in.norm | in-1.outline in.outline | in-1.seen in.seen
"""

LENGTH_COLUMN = """
    length w.{0} e.{0} | w-1.label w.{0} e.{0} e+1.{0}
    e.{0} e+1.{0} | e-1.{0} e.{0} e+1.{0} | e.{0} e+1.{0} e+2.{0}
    e.norm e+1.{0} | e.{0} e+1.norm | e+1.norm e+2.{0} | w.norm e.{0} e+1.{0}
    in-1.{0} in.{0} | in-2.{0} in-1.{0} in.{0} | in-1.{0} in.{0} in+1.{0}
    in-1.norm in.{0} | in-1.{0} in.norm
"""

LABEL = """
    length | w.form | w.norm | e.norm | in.norm | w-1.norm | w-2.norm | e+1.norm | e+2.norm | p.norm
    w-1.norm w.norm | e.norm e+1.norm | length w.norm | w.norm.prefix3
    e.norm.suffix2 | e.norm.suffix3 | e.norm.suffix4
    w.shape | length w.outline e.outline | w-1.case w.case e+1.case
    w-1.label | p-1.label p.label | w-1.label w.norm
    w.seen | e.seen | e+1.seen | w.seen_case w.case | length w.seen_case w.case
"""

LABEL_COLUMN = """
    w.{0} | e.{0} | in.{0} | length w.{0} e.{0} | w-1.{0} w.{0} | e.{0} e+1.{0} | w-1.{0} w.{0} e+1.{0}
    e.{0} e+1.{0} e+2.{0} | w-1.label e.{0} | e.norm e+1.{0} | w-1.{0} w.norm | w-1.norm e.{0}
    e.norm e+2.{0} | e.norm e+2.{0} e+3.{0}
"""
