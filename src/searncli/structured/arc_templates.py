"""The default templates of arc-factored parsing, after those of McDonald, Crammer and Pereira (2005).

The places are the head `h`, the dependent `d`, the group `b` of words between them, and the dependent's own
leftmost dependent `dl`. The fact `side` is the arc's direction, and `reach` is its direction and length.

`{t}` stands for the finest column of tags and `{c}` for the coarsest. The `ARC` tables score arcs, and the
`LABEL` tables choose their labels. The `_OTHER` tables are repeated for each further column `{o}`.
"""

ARC = """
    reach h.{t} | reach d.{t} | reach h.{t} d.{t} | reach h.{c} d.{c} | side h.{t} d.{t}
    reach h.norm | reach d.norm | side h.norm d.norm | reach h.norm d.{c} | reach h.{c} d.norm
    side h.norm h.{t} d.{t} | side h.{t} d.norm d.{t} | reach h.norm d.norm | reach h.{c} d.{c} h.case d.case
    side h.{c} b.{c} d.{c} | side h.{t} b.{t} d.{t}
    reach h.{c} h+1.{c} d-1.{c} d.{c} | reach h-1.{c} h.{c} d-1.{c} d.{c}
    reach h.{c} h+1.{c} d.{c} d+1.{c} | reach h-1.{c} h.{c} d.{c} d+1.{c}
    side h.{t} h+1.{t} d-1.{t} d.{t} | side h-1.{t} h.{t} d.{t} d+1.{t}
    side h.{t} h+1.{t} d.{t} | side h-1.{t} h.{t} d.{t} | side h.{t} d-1.{t} d.{t} | side h.{t} d.{t} d+1.{t}
    reach h.{c} h+1.{c} d.{c} | reach h-1.{c} h.{c} d.{c}
    reach h.{c} d-1.{c} d.{c} | reach h.{c} d.{c} d+1.{c}
    side h.{c} d-1.norm d.{c} | side h.{c} d-2.norm d.{c}
    side h-1.norm h.{c} d.{c} | side h+1.norm h.{c} d.{c}
    side h.{c} d.{c} d+1.norm | side h-2.norm h.{c} d.{c} | side h.norm d-1.norm d.{c}
    side h-2.{c} h-1.{c} h.{c} d.{c} | side h.{c} h+1.{c} h+2.{c} d.{c}
    side h.{c} d-2.{c} d-1.{c} d.{c} | side h.{c} d.{c} d+1.{c} d+2.{c}
"""
ARC_OTHER = "side h.{o} d.{o} | side h.{o} d.{c} | side h.{c} d.{o}"

LABEL = """
    side d.norm | side h.norm | side d.{t} | side h.{t} | side h.{t} d.{t} | reach h.{c} d.{c} | h.norm d.norm
    side h.norm d.{t} | side h.{t} d.norm | side d.norm.suffix3 | side h.case d.case | side d.{t} dl.{t}
    side h.{c} d.{c} dl.norm | h.norm dl.norm | d.norm dl.{c} | side h.{c} d.{c} dl.{c} dl+1.{c}
    side d-1.{t} d.{t} | side d.{t} d+1.{t} | side d.{c} d-1.norm | side d.{c} d+1.norm
    side h.{c} h-1.{c} d.{c} | side h.{c} h+1.{c} d.{c} | side h.{t} d.{c} b.{c} | side h.{t} h-1.norm d.{c}
"""
LABEL_OTHER = "side d.{o} | side h.{o} | side h.{o} d.{c} | side h.{c} d.{o}"
