"""Turn prose into tokens and sentences, with their offsets in the text, and tokens back into prose.

`splitter` has the interface. `rules` is the splitter that needs no training, and `span_splitter` the one that
is learned from documents with spans. `prose_reader` applies any splitter to an input as it arrives, and
`documents` applies one to documents. All splitters deal with untidy text through `markup` and `word_breaks`,
and `lines` and `patterns` adapt any of them to a model. `truecasing` and `detokenizing` serve translation,
and `untokenized` tells prose from tokens.
"""
