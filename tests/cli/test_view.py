"""`searn view`, and the drawing of sentences."""

import json
from pathlib import Path

import pytest
from pages import measured, page, parsed, texts

from searncli import SearnError
from searncli.api.viewing import view
from searncli.data import Corpus
from searncli.report.sentences import sentences_html
from searncli.workflows.view.page import Viewing

NESTED = {"text": "The Bank of Peru fell.", "label": [[4, 16, "ORG"], [12, 16, "LOC"]]}
TREEBANK = "1\tDogs\tdog\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_\n"
PARALLEL = "ein Hund ||| a dog\ndie Katze schläft ||| the cat sleeps\n"
PROSE = "a dog\nthe cat sleeps\nit rains a lot\n"


def show(searn, *contents, options=""):
    names = ["first", "second"][: len(contents)]
    for name, text in zip(names, contents, strict=True):
        Path(name).write_text(text, encoding="utf-8")
    return searn("view", *names, "--output", "page.html", *options.split())


def marks(root, *classes):
    """Return the label and the words of each box with these classes, in sorted order."""
    found = []
    for piece in root.iterfind(".//*[@class='piece']"):
        words = texts(piece, "*[@class='word']")
        for box in piece:
            if {"mark", *classes} <= set(box.get("class").split()):
                left, right = map(int, box.get("style").split(";")[0].split("/")[1::2])
                found.append(("".join(box.itertext()), " ".join(words[left // 2 : right // 2])))
    return sorted(found)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a X\nb Y\n", "", [("X", "a"), ("Y", "b")]),
        ("a/X b/Y\n", "", [("X", "a"), ("Y", "b")]),
        ("a D B-NP\nb N I-NP\nc V O\n", "", [("D", "a"), ("N", "b"), ("NP", "a b"), ("V", "c")]),
        ("a D B-NP\nb N I-NP\nc V O\n", "--task chunk", [("NP", "a b")]),
        ("a P\nb P\nc O\n", "--task ner --set data.scheme=bare", [("P", "a b")]),
        (json.dumps(NESTED), "", [("LOC", "Peru"), ("ORG", "Bank of Peru")]),
        ('{"text": "No labels yet."}', "", []),
        ("(S (NP (N a)) (V b))\n", "", [("N", "a"), ("NP", "a"), ("S", "a b"), ("V", "b")]),
        (TREEBANK, "", [("NOUN", "Dogs"), ("VERB", "bark"), ("nsubj", "Dogs"), ("root", "bark")]),
        (TREEBANK, "--task pos --set data.target=lemma", [("bark", "bark"), ("dog", "Dogs")]),
    ],
)
def test_a_files_labels_are_drawn_over_their_words(searn, content, options, expected):
    assert show(searn, content, options=options).out == "page.html: 1 of 1 sentences\n"
    assert marks(page()) == expected


@pytest.mark.parametrize("content", [TREEBANK, "Dogs\tN\t2\tnsubj\nbark\tV\t0\troot\n"])
def test_heads_are_drawn_as_arcs(searn, content):
    show(searn, content)
    assert sorted(each.get("class") for each in page().iter("i")) == ["arc back gold", "arc root gold"]


@pytest.mark.parametrize(
    ("content", "options"), [(PARALLEL, ""), (PARALLEL.replace(" ||| ", "\t"), "--task mt")]
)
def test_a_translation_stands_under_its_source(searn, content, options):
    show(searn, content, options=options)
    assert texts(page(), ".//*[@id='s1']//*[@class='word']") == ["ein", "Hund"]
    assert texts(page(), ".//*[@class='target']") == ["a dog", "the cat sleeps"]


@pytest.mark.parametrize(
    ("first", "second", "above", "below"),
    [
        ("a X\nb Y\n", "a X\nb Z\n", [("Y", "b")], [("Z", "b")]),
        ("a B-NP\nb I-NP\n", "a O\nb O\n", [("NP", "a b")], []),
        ("a N B-P\nb N I-P\n", "a B-P\nb O\n", [("P", "a b")], [("P", "a")]),
        (TREEBANK, TREEBANK.replace("nsubj", "nsubj:pass"), [("nsubj", "Dogs")], [("nsubj:pass", "Dogs")]),
        ("(S (NP (N a)) (V b))\n", "(S (N a) (VP (V b)))\n", [("NP", "a")], [("VP", "b")]),
        (json.dumps(NESTED), "The O\nBank B-ORG\nof I-ORG\nPeru I-ORG\nfell. O\n", [("LOC", "Peru")], []),
        (PROSE, PROSE.replace("cat", "cow"), [("cat", "")], [("cow", "")]),
        (PARALLEL, "a dog\nthe cow sleeps\n", [("cat", "")], [("cow", "")]),
    ],
)
def test_only_the_differences_of_two_files_are_marked(searn, first, second, above, below):
    done = show(searn, first, second, options="--json")
    assert (done.status, json.loads(done.out)["different"]) == (0, 1)
    assert (marks(page(), "gold", "wrong"), marks(page(), "predicted", "wrong")) == (above, below)


@pytest.mark.parametrize(
    ("sentences", "numbers"), [("4, 1-2,2", [4, 1, 2]), ("4-", [4, 5]), ("5-99", [5]), (range(2, 4), [2, 3])]
)
def test_sentences_are_chosen_by_their_numbers(searn, sentences, numbers):
    Path("first").write_text("".join(f"w{n} X\n\n" for n in range(1, 6)))
    assert view("first", output="page.html", sentences=sentences) == Viewing(5, len(numbers), None)
    assert texts(page(), ".//*[@class='word']") == [f"w{n}" for n in numbers]
    assert texts(page(), ".//figcaption") == [f"{n} first:{2 * n - 1}" for n in numbers]


@pytest.mark.parametrize(
    ("contents", "options", "phrase"),
    [
        (["a X\n"], "--sentences 2", "there is no sentence 2"),
        (["a X\n"], "--sentences 0", "numbers from 1"),
        (["a X\n"], "--sentences 3-2", "'3-2'"),
        (["a X\n"], "--sentences 1,x", "'x'"),
        (["a X\n"], "--output first", "also an input"),
        (["a X\n", "a Y\n"], "--output second", "also an input"),
        ([""], "", "empty"),
        (["a X\n", "b X\n"], "", "second:1: the word is 'b'"),
        (["a X\n", json.dumps(NESTED)], "", "--task"),
        ([PROSE, "a dog\n"], "", "first has 3 lines, but second has 1"),
    ],
)
def test_bad_input_is_refused_and_no_page_is_written(searn, contents, options, phrase):
    assert show(searn, *contents, options=options).refused(phrase)
    assert not Path("page.html").exists()


@pytest.mark.parametrize("source", ["brat", "brat/a.ann"])
def test_the_page_may_not_replace_the_text_of_a_brat_document(searn, source):
    Path("brat").mkdir()
    Path("brat/a.txt").write_text("Peru")
    Path("brat/a.ann").write_text("T1\tLOC 0 4\tPeru\n")
    assert searn("view", source, "--output", "brat/a.txt").refused("also an input")


@pytest.mark.parametrize("arguments", [{"sentences": [1.5]}, {"sentences": []}, {"other": [["a"]]}])
def test_a_wrong_argument_raises_searn_error(searn, arguments):
    Path("first").write_text("a X\n")
    with pytest.raises(SearnError, match="give"):
        view("first", output="page.html", **arguments)


@pytest.mark.parametrize("files", [1, 2])
def test_markup_in_words_and_labels_stays_text(searn, files):
    hostile = "\"'></style><script>1</script>&amp;"
    show(searn, *[f"{hostile}\tB-{hostile}\n{hostile}\tI-{hostile}\n"] * files)
    assert texts(page(), ".//*[@class='word']") == [hostile] * 2
    assert {label for label, _ in marks(page())} == {hostile, ""}  # the span is cut in two
    assert page().find(".//script") is None


def test_a_fragment_draws_the_columns_of_a_corpus_and_counts_the_rest():
    corpus = Corpus.of(form=[["a", "b"]] * 3, label=[["B-P", "I-P"]] * 3, upos=[["X", None]] * 3)
    fragment = parsed(sentences_html(corpus, most=1))
    assert marks(fragment) == [("P", "a b"), ("X", "a")]
    assert texts(fragment, "p") == ["… and 2 more sentences."]


def test_a_fragments_styles_reach_nothing_outside_it(searn):
    fragment = sentences_html(Corpus.of(form=[["a"]], upos=[["X"]]))
    html = f'<!DOCTYPE html><p class="mark">outside</p>{fragment}'
    borders = "[...document.querySelectorAll('.mark')].map(each => getComputedStyle(each).borderTopWidth)"
    assert measured(html, borders) == ["0px", "1px"]


def test_wide_trees_fit_a_narrow_page_and_their_arcs_join_up(searn):
    # All 60 words depend on the first, and lie in one phrase, so there is no free place to end a line.
    rows = (f"word{n}\t{int(n > 0)}\tdep\t{'(S' * (n == 0)}*{')' * (n == 59)}\n" for n in range(60))
    show(searn, "".join(rows), options="--columns form,head,deprel,label")
    html = Path("page.html").read_text(encoding="utf-8")
    html += "<style>body { width: 400px } .view .sentence { content-visibility: visible }</style>"
    overflow, words, arrows = measured(
        html,
        """(all => [
            all('.drawing').map(each => each.scrollWidth - each.clientWidth),
            all('.word').map(each => each.getBoundingClientRect()).map(box => (box.left + box.right) / 2),
            all('.arc.forward').filter(each => getComputedStyle(each, '::after').content != 'none')
                .map(each => each.getBoundingClientRect().right),
        ])(selector => [...document.querySelectorAll(selector)])""",
    )
    assert (overflow, len(words)) == ([0], 60)
    assert arrows == pytest.approx(words[1:], abs=1)


def test_a_table_is_compared_with_the_column_that_decode_added(searn):
    Path("gold.csv").write_text("word,tag\nAnn,B-PER\nran,O\n")
    Path("new.csv").write_text("word,tag,predicted_ner\nAnn,B-PER,B-LOC\nran,O,O\n")
    assert "differences in 1" in searn("view", "gold.csv", "new.csv", "--output", "page.html").out
