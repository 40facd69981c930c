"""The real-valued features of a move, with their untuned weights, which are Moses's.

The order is that of the columns that `_moves.pyx` writes.
"""

# These depend on the phrase pair alone. A move's value includes the change in the estimate for the
# words that are left, so that moves which cover different words can be compared. Over a whole translation
# those changes add up to a constant.
OF_PHRASE = {
    "source_given_target": 0.2,
    "source_words_given_target": 0.2,
    "target_given_source": 0.2,
    "target_words_given_source": 0.2,
    "language_model": 0.5,
    "words": 1.0,
    "phrases": 0.2,
    "copies": 0.0,
    "rarity": 0.0,
}
OF_ORDER = {
    "distortion": -0.3,  # with the jump back that a move makes certain (Moore and Quirk 2007)
    **{f"{side}_{kind}": 0.3 for side in ("after", "before") for kind in ("monotone", "swap", "apart")},
    "skips": 0.0,
}
# These future-cost features only steer the search. Each must add up to the same total on every path. If one
# did not, greedy search could not tell its weight from that of the feature it offsets, though a beam could.
OF_OUTLOOK = dict.fromkeys(["future", "future_language_model", "future_words", "covered"], 0.0)

UNTUNED = OF_PHRASE | OF_ORDER | OF_OUTLOOK
