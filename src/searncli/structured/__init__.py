"""Score-based structured prediction: models that score whole outputs, where SEARN scores moves.

An output is a bag of parts, such as the arcs of a tree, and its score is the sum of theirs. A `Forest` holds
all outputs of one sentence. Decoding, marginals, k-best lists and the training objectives are written once,
against forests. The subpackages add decoding under constraints (`ilp`) and grammars (`pcfg`).
"""
