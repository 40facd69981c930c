"""Turn prose into tokens and sentences, with their offsets in the text, and tokens back into prose.

`splitter` has the interface, and `rules` the splitter that needs no training. `prose_reader` applies any
splitter to an input as it arrives. `truecasing` and `detokenizing` serve translation, and `untokenized`
notices prose that was given where tokens were expected.
"""
