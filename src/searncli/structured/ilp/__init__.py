"""`inference: ilp`: decoding as an integer linear program, under constraints that a forest cannot express.

`decoder` is the entry. `chains` labels a sequence, `trees` finds non-projective trees, and `relations` labels
their arcs. Each states its constraints through `program`, the only module that calls the solver.
"""
