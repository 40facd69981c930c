"""The default templates of `space: span`, for each of its decisions.

Those with `{0}` stand once for each further column of the input, and those of NESTED only where spans nest.
"""

OPEN = """
    w.form | w.norm | w-1.norm | w-2.norm | w+1.norm | w+2.norm | w-1.norm w.norm | w.norm w+1.norm
    w+1.norm w+2.norm | w-2.norm w-1.norm | w+3.norm
    w.norm.prefix2 | w.norm.prefix3 | w.norm.suffix1 | w.norm.suffix2 | w.norm.suffix3 | w.norm.suffix4
    w-1.norm.suffix3 | w+1.norm.suffix3
    w.shape | w-1.form.script | w+1.form.script | w-1.form.script w.form.script w+1.form.script
    w-1.case w.case w+1.case | w-1.label | w-2.label w-1.label | w-1.label w.norm | w-1.label w.form.script
    w.seen | w+1.seen | w+2.seen | w-1.seen w.seen | w.seen w+1.seen | w+1.seen w+2.seen | w.norm w+1.seen
    w.norm w+2.seen | w.norm w+3.seen
    w.seen_case w.case | w.seen_case w.case w-1.label | w+1.seen_case w+1.case
    w-1.norm w+1.norm | w-1.norm w.norm w+1.norm | w.norm w+1.norm w+2.norm | w-1.label w-1.norm
    w-1.norm w.seen | w-1.seen w.norm | w.phrase | w+1.phrase | w.phrase_from | w.phrase_from w.case
    w.norm w.next_close | w.opens w.next_close | w.opens | w+1.closes | w+2.closes | w.opens w+1.closes
"""

OPEN_COLUMN = """
    w-2.{0} | w-1.{0} | w.{0} | w+1.{0} | w+2.{0} | w-1.{0} w.{0} | w.{0} w+1.{0}
    w-1.{0} w.{0} w+1.{0} | w.{0} w+1.{0} w+2.{0} | w-1.label w.{0} | w.norm w.{0} | w.norm w+1.{0}
"""

# The question is whether `e+1` joins the span from `w` to `e`.
EXTEND = """
    length | w.norm | e.norm | e-1.norm | e+1.form | e+1.norm | e+2.norm | e+3.norm | length w.norm
    e-1.norm e.norm | e.norm e+1.norm | e+1.norm e+2.norm | w.norm e+1.norm | length e+1.norm
    e.norm.suffix2 | e.norm.suffix3 | e+1.norm.suffix2 | e+1.norm.suffix3 | e+1.norm.prefix3 | e+1.shape
    e.form.script e+1.form.script | e.form.script e+1.form.script e+2.form.script | e.form.script e+1.norm
    e.norm e+1.form.script | w.case e.case e+1.case | length e.form.script e+1.form.script
    e.seen | e+1.seen | e.seen e+1.seen | e+1.seen e+2.seen | e+1.norm e+2.seen | e.seen e+1.norm
    e+1.seen_case e+1.case | e.norm e+2.norm | e-1.norm e.norm e+1.norm | e.norm e+1.norm e+2.norm
    e.phrase e+1.phrase | e+1.phrase | length w.phrase_from | length e.phrase_to | length e+1.phrase_to
    e+1.phrase_from | e.closes e+1.norm | e.closes e+1.closes | e.closes e+1.next_close
    e+1.norm e+1.next_close | e+1.closes e+2.closes | e+1.next_close
"""

EXTEND_COLUMN = """
    e+1.{0} | e.{0} e+1.{0} | e+1.{0} e+2.{0} | w.{0} e+1.{0} | w.{0} e.{0} e+1.{0}
    e-1.{0} e.{0} e+1.{0} | e.{0} e+1.{0} e+2.{0} | e+1.{0} e+2.{0} e+3.{0} | e.{0} e+1.{0} e+2.{0} e+3.{0}
    e.norm e+1.{0} | e.{0} e+1.norm | e+1.norm e+1.{0} | e+1.norm e+2.{0} | e+1.{0} e+2.norm
    w-1.label e.{0} e+1.{0}
"""

TYPE = """
    length | w.form | w.norm | e.norm | in.norm | w-1.norm | w-2.norm | e+1.norm | e+2.norm
    w-1.norm w.norm | e-1.norm e.norm | e.norm e+1.norm | length w.norm | length e.norm | w.norm w+1.norm
    w.norm.prefix3 | e.norm.suffix2 | e.norm.suffix3 | e.norm.suffix4
    w.shape | length w.form.script e.form.script | w-1.case w.case e+1.case | e.form.script e+1.form.script
    w-1.label | w-2.label w-1.label | w.seen | e.seen | in.seen | e+1.seen | w.seen e.seen
    w.seen_case w.case | e.seen_case e.case | length w.seen_case w.case
    length w.norm e.norm | w-1.norm e+1.norm | in-1.norm in.norm | e+1.norm e+2.norm | length w.seen e.seen
    e.seen e+1.seen | w-1.seen w.seen | length w.phrase_from | length e.phrase_to | w.phrase e.phrase
    e.closes_type | in.closes_type | w.opens e.closes | e+1.next_close
"""

TYPE_COLUMN = """
    w.{0} | e.{0} | in.{0} | length w.{0} e.{0} | w-1.{0} w.{0} | e.{0} e+1.{0} | w-1.{0} w.{0} e+1.{0}
    e.{0} e+1.{0} e+2.{0} | w-1.label e.{0} | e.norm e+1.{0} | w-1.{0} w.norm | w-1.norm e.{0}
    e.norm e+2.{0} | e.norm e+2.{0} e+3.{0}
"""

WORDS = (OPEN, EXTEND, TYPE)
COLUMNS = (OPEN_COLUMN, EXTEND_COLUMN, TYPE_COLUMN)
NESTED = (
    """
    parent edges | edges w.norm | edges w-1.norm | edges w+1.norm | edges w+2.norm | edges w.case
    edges w.seen | edges w+1.seen w+1.norm | edges w-1.norm w.case | edges p.norm
    """,
    "edges | edges e+1.norm | edges e.norm | edges p.norm",
    "parent edges | edges w-1.norm | edges e+1.norm",
)
