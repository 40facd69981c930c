"""A frozen, pretrained transformer, whose vectors of words serve as features.

`pretrained.py` reads a published model into tables, which a model's file then holds. `pieces.py` and
`transformer.py` run those tables, and `resource.py` offers the result to templates. The libraries of the
extra `encoder` are imported only when an encoder is read or run.
"""
