"""Turn prose into tokens and sentences, with their offsets in the text, and tokens back into prose.

`splitter` has the interface. `rules` is the splitter that needs no training, and `span_splitter` the one that
is learned from documents with spans. `prose_reader` applies any splitter to an input as it arrives, and
`documents` applies one to documents. `truecasing` and `detokenizing` serve translation, and `untokenized`
notices prose that was given where tokens were expected.
"""
