"""Draw a document in a notebook."""

from itertools import accumulate

from searncli.api.documents import Document, Sentence
from searncli.data.chunks import SPAN_ROLES, Spans, write_all_spans
from searncli.data.corpus import Column, Corpus
from searncli.report.layers import usual_roles
from searncli.report.sentences import sentences_html


def document_html(document: Document) -> str:
    """Return the document's first sentences with their labels, as a fragment of HTML."""
    sentences, role = document.sentences, document._role
    if not sentences:
        return "<p>This document has no words.</p>"
    corpus = Corpus.of(
        form=[each._words.texts for each in sentences],
        **{name: [each._words.columns[name] for each in sentences] for name in sentences[0]._words.columns},
    )
    if role in SPAN_ROLES:  # the tokens' labels show only the outermost spans
        corpus = corpus.with_columns({role: write_all_spans(_spans(sentences), corpus.offsets)})
    elif document.translation is not None:
        corpus = corpus.with_columns({role: Column.of([x.translation for x in sentences], per_sentence=True)})
    return sentences_html(
        corpus, usual_roles(corpus) or [role for role in corpus.columns if role == "output"]
    )


def _spans(sentences: list[Sentence]) -> Spans:
    """Return the sentences' spans as ranges of all their words."""
    rows = []
    firsts = accumulate((len(each.tokens) for each in sentences), initial=0)
    for sentence, first in zip(sentences, firsts, strict=False):
        for span in sentence.spans:
            inside = [each.id for each in sentence.tokens if span.start < each.end and each.start < span.end]
            rows += [(first + inside[0] - 1, first + inside[-1], span.label)] if inside else []
    return Spans.of(rows)
