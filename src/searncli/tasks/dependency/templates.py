"""The default templates of dependency parsing, after Zhang and Nivre (2011).

`{t}` is the finest column of tags, `{c}` the coarsest, and `{o}` a column that an input may lack.
"""

MOVE = """
    s0.norm | s0.{t} | s0.norm s0.{t}
    b0.norm | b0.{t} | b0.norm b0.{t} | b0+1.norm | b0+1.{t} | b0+1.norm b0+1.{t} | b0+2.norm | b0+2.{t}
    s0.norm b0.norm | s0.norm s0.{t} b0.{t} | s0.{t} b0.norm b0.{t} | s0.{t} b0.{t}
    s1.norm s0.norm | s1.norm s1.{t} s0.{t} | s1.{t} s0.norm s0.{t}
    s1.norm b0.{c} | b0.norm b0+1.norm
    s1.{t} s0.{t} b0.{t} | s2.{t} s1.{t} s0.{t} | s0.{t} b0.{t} b0+1.{t} | b0.{t} b0+1.{t} b0+2.{t}
    s1.{c} s0.{c} b0.norm | s1.{c} s0.norm b0.{c} | s1.norm s0.{c} b0.{c} | s0.{c} b0.norm b0+1.{c}
    s2.{c} s1.{c} s0.{c} b0.{c} | s1.{c} s0.{c} b0.{c} b0+1.{c} | s0.{c} b0.{c} b0+1.{c} b0+2.{c}
    s3.{c} s2.{c} s1.{c} s0.{c} | b0.{c} b0+1.{c} b0+2.{c} b0+3.{c}
    s0.{c} s0+1.{c} b0-1.{c} b0.{c} | s1.{c} s1+1.{c} s0-1.{c} s0.{c} | s0-1.{c} s0.{c} b0.{c}
    s1_s0 s1.{t} s0.{t} | s1_s0 s0.norm | depth rest s0.{c} | depth s0.{c} b0.{c}
    s0.{t} s0.lefts | s0.{t} s0.rights | s0.norm s0.lefts | s0.norm s0.rights
    s0l.norm | s0l.label | s0r.norm | s0r.label | s1l.norm | s1l.label | s1r.norm | s1r.label | s0l2.norm
    s0.{t} s0l.label s0l2.label | s0.{t} s0r.label s0r2.label | s0.{c} s0r.label s0rr.label
    s1.{t} s0.{t} s0l.label | s1.{t} s0.{t} s0r.label | s1.{t} s0.{t} s1r.label
    s0.{t} b0.{t} s0l.label | s0.{t} b0.{t} s0r.label | s1.{c} s0.{c} s0l.norm | s1.norm s0l.norm
    s0.norm s0l.norm | s0l.label s1l.label s0.{c} s1.{c} | s0l.norm s0.{c} b0.{c} | s0r.norm s0.{c} b0.{c}
    s0.norm.suffix3 | b0.norm.suffix3
"""

# The front of the buffer has dependents only in arc-hybrid.
ARC_HYBRID = """
    s0_b0 s0.{t} b0.{t} | s0_b0 s0.norm | s0_b0 b0.norm | b0.{t} b0.lefts | b0.norm b0.lefts
    b0l.norm | b0l.label | b0l2.norm | b0.{t} b0l.label b0l2.label | s0.{t} b0.{t} b0l.label
    s0.{c} b0.{c} b0l.norm | s0.norm b0l.norm | b0.norm b0l.norm | s1.{c} s0.{c} b0.{c} b0l.label
    s0l.label b0l.label s0.{c} b0.{c}
"""

# Shift-reduce joins the top two words, so the second matters as much as the first. It must also judge
# whether the top word is complete before the buffer has any structure.
SHIFT_REDUCE = """
    s1.norm | s1.{t} | s1.norm s1.{t} | s1.{t} s0.{t} | s1.{c} b0.norm | s1_s0 s1.norm
    s1.{t} s1.rights | s1.norm s1.rights | s1.{t} s1.lefts | s0.case b0.case s1.case
    s1.{t} s1r.label s1r2.label | s1.{t} s1l.label s1l2.label | s1.{c} s0.{c} s1l.label
    s0.norm b0.{c} b0+1.{c} | s1.norm b0.norm | s0l.norm b0.norm | s1.{c} s0.{c} b0.norm b0+1.{c}
    s0.{c} b0.{c} b0+1.{c} b0+2.{c} b0+3.{c} | s2.{c} s1.{c} s0.{c} s0l.label | s2.norm s0l.norm
    s1l.norm s0l.norm | s1l.norm s1.{c} s0.{c} | s1r.norm s1.{c} s0.{c} | s1l.norm s1.{c} s0.{c} s0l.label
    s0l.label s0.{c} b0.norm | s0.{c} b0.{c} b0+1.norm
"""

LABEL = """
    side d.norm | side h.norm | side d.{t} | side h.{t} | side h.{c} d.{c} h_d
    side h.norm d.{t} | side h.{t} d.norm | side d.norm.suffix3 | side h.case d.case
    side d.{t} dl.label | side d.{t} dr.label | side h.{c} d.{c} dl.norm | h.norm dl.norm | d.norm dl.label
    side d.{c} dl.label dl2.label | side h.{c} d.{c} dl.label | dl2.norm d.{c} | side d.{c} d.lefts
    side h.{c} d.{c} hl2.label | side h.{c} d.{c} hr2.label | side h.{t} d.{c} hl.label | side d.{c} hl2.norm
    side h.{t} hl2.label | side d-1.{t} d.{t} | side d.{t} d+1.{t} | side d.{c} d-1.norm | side d.{c} d+1.norm
    side h.{c} h-1.{c} d.{c} | side h.{c} h+1.{c} d.{c} | side h.{c} d.{c} dr.norm
"""

MOVE_OTHER = (
    "s0.{o} | b0.{o} | s1.{o} | s0.{o} b0.{o} | s1.{o} s0.{o} | s0.{o} b0.{c} | s0.{c} b0.{o} | s1.{o} s0.{c}"
)
LABEL_OTHER = "side d.{o} | side h.{o} | side h.{o} d.{c} | side h.{c} d.{o} | h.{o} dl.norm"

# Single features of UD's inventory that decide attachment in inflecting languages.
MOVE_FEATS = """
    s0.feats.Case s0.{c} b0.feats.Case b0.{c} | s1.feats.Case s1.{c} s0.feats.Case s0.{c}
    s0.feats.Case s0.{c} b0.{c} | s1.{c} s0.feats.Case s0.{c} | s0.{c} b0.feats.Case b0.{c}
    s0.feats.Gender s0.feats.Number b0.feats.Gender b0.feats.Number
    s1.feats.Gender s1.feats.Number s0.feats.Gender s0.feats.Number
"""
LABEL_FEATS = """
    side h.{c} d.{c} d.feats.Case | h.norm d.feats.Case | d.feats.Case h.feats.Voice | d.feats.Case hl2.label
    side h.feats.Number h.feats.Person d.feats.Number d.{c}
"""
