"""`eval --baseline`, `--errors` and `--report`."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from markupsafe import Markup
from pages import in_browser, page, parsed, texts
from systems import labelled, train_briefly
from toys import CHUNKS

import searncli
from searncli.metrics.breakdown import Breakdown, Mark, Pair, SentenceDiff
from searncli.report.document import render_page


def conllu(*words):
    rows = (word.split() for word in words)
    return "".join(
        f"{n}\t{w}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        for n, (w, tag, head, label) in enumerate(rows, 1)
    )


# The gold, a prediction, the compared score, and each error with its line, its text and any predicted span.
CASES = {
    "pos": (
        "a X\nb Y\n\nc X\nd Y\ne Y\n",
        "a Y\nb Y\n\nc X\nd X\ne X\n",
        ("accuracy", 100 * 2 / 5),
        [("label", "Y", "X", [(5, "c [d] e"), (6, "c d [e]")]), ("label", "X", "Y", [(1, "[a] b")])],
    ),
    "ner": (
        "a B-P\nb B-L\n\nc B-P\nd I-P\ne O\n\nf B-L\ng O\n",
        "a B-P\nb B-P\n\nc B-P\nd O\ne B-L\n\nf O\ng O\n",
        ("f1", 100 * 2 / 8),
        [
            ("label", "L", "P", [(2, "a [b]")]),
            ("boundary", "P", "P", [(4, "[c d] e", "[c] d e")]),
            ("spurious", None, "L", [(6, "c d [e]")]),
            ("missed", "L", None, [(8, "[f] g")]),
        ],
    ),
    "dep": (
        conllu("a X 2 det", "b X 3 nsubj:pass", "c X 0 root", "d X 3 obj", "e X 4 nmod"),
        conllu("a X 3 det", "b X 3 nsubj", "c X 0 root", "d X 3 obl", "e X 3 obl"),
        ("las", 100 * 2 / 5),
        [
            ("head", "det", "det", [(1, "[a] b c")]),
            ("label", "obj", "obl", [(4, "b c [d] e")]),
            ("head+label", "nmod", "obl", [(5, "c d [e]")]),
        ],
    ),
    "const": (  # the comma's place makes no difference, and a repeated bracket needs two partners
        "(S (, ,) (NP (N a)) (, ,) (VP (V b)))\n(S (NP (NP (N c))) (VP (V d) (N e)))\n",
        "(S (, ,) (NP (N a) (, ,)) (PP (V b)))\n(S (NP (N c)) (VP (V d)) (N e))\n",
        ("f1", 100 * 8 / 13),
        [
            ("label", "VP", "PP", [(1, "a , [b]")]),
            ("missed", "NP", None, [(2, "[c] d e")]),
            ("boundary", "VP", "VP", [(2, "c [d e]", "c [d] e")]),
        ],
    ),
    "mt": (
        "a b c d e\n\nf g h i j k\n",
        "a b c d x\n\ng h i j k l\n",
        ("bleu", 100 * (9 / 11 * 7 / 9 * 5 / 7 * 3 / 5) ** 0.25),
        [
            ("label", "e", "x", [(1, "c d [x]")]),
            ("missed", "f", None, [(3, "[] g h")]),
            ("spurious", None, "l", [(3, "j k [l]")]),
        ],
    ),
}
FILES = ("gold", "predicted")
HOSTILE = [
    "<script>document.title=1</script>",
    "\"'><img/src=x>",
    "&amp;&",
    "</style><!--",
    "שלום",
    "\u202eسلم",
]


def write(task):
    for name, text in zip(FILES, CASES[task], strict=False):
        Path(name).write_text(text)
    return "eval", "--task", task, *FILES


@pytest.mark.parametrize("task", CASES)
def test_the_comparison_is_of_the_tasks_own_score(searn, task):
    metric, score = CASES[task][2]
    write(task)
    done = searn("eval", "--task", task, "gold", "gold", "--baseline", "predicted", "--max-drop", 0, "--json")
    found = json.loads(done.out)["baseline"]
    assert (done.status, found["metric"], found["failure"]) == (0, metric, None)
    assert (found["score"], found["difference"]) == pytest.approx((score, 100 - score))


def test_all_three_outputs_may_be_in_memory():
    gold, new, old = ([[{"form": "w", "label": tag} for tag in tags]] for tags in ("XXXX", "XXXY", "XYYY"))
    report = searncli.evaluate(gold, new, task="pos", baseline=old, errors=True)
    assert report.baseline.difference == 50
    assert report.errors[0].examples == [{"file": "gold", "line": 1, "text": "w w [w]"}]


def test_the_loss_chooses_the_score(searn):
    done = searn(*write("dep"), "--baseline", "gold", "--set", "loss=directed")
    assert "uas -40.00 from the baseline's 100.00 (95% interval -40.00 to -40.00)" in done.out


def test_a_failed_comparison_exits_1_and_still_gives_the_scores_and_the_page(searn):
    done = searn(*write("pos"), "--baseline", "gold", "--report", "page.html")
    assert (done.status, done.err) == (
        1,
        "searn: accuracy is significantly worse than the baseline's, by 60\n",
    )
    assert "(95% interval -66.67 to -50.00)" in done.out  # either sentence, drawn twice
    assert "Failed" in texts(page(), ".//*[@id='baseline']")[0]


@pytest.fixture
def regression():
    """Sentences that stay right, break, are mended, and get worse. The fixture `searn` must come first."""
    words = "a {}\n\nb {}\nc {}\n\nd {}\n\ne {}\nf {}\n"
    for name, tags in {"gold": "XXYZXY", "old": "XXYXYY", "new": "XXXZYX"}.items():
        Path(name).write_text(words.format(*tags))
    return "eval", "--task", "pos", "gold", "new", "--baseline", "old"


def test_a_failed_gate_gives_each_labels_difference_and_the_broken_sentences(searn, regression):
    found = json.loads(searn(*regression, "--max-drop", 0, "--json").out)["changes"]
    # F1 is twice the matches over the gold and predicted tags. Y had 2 of 2 + 3, and has 0 of 2 + 1.
    expected = [("Y", 80, 0, -80, 2), ("X", 400 / 6, 400 / 7, 400 / 7 - 400 / 6, 1), ("Z", 0, 100, 100, -1)]
    assert [tuple(each.values()) for each in found["labels"]] == list(map(pytest.approx, expected))
    assert (found["broken"], found["mended"]) == ([{"file": "gold", "line": 4, "text": "b [c]"}], 1)
    printed = searn(*regression, "--max-drop", 0).out
    assert ["Y", "80.00", "0.00", "-80.00", "+2"] in map(str.split, printed.splitlines())
    assert "Sentences newly wrong: 1; newly right: 1\n  gold:4: b [c]\n" in printed


def test_the_page_shows_what_got_worse_even_if_the_comparison_passes(searn, regression):
    done = searn(*regression, "--report", "page.html", "--json")
    assert (done.status, "changes" in json.loads(done.out)) == (0, False)
    first = page().find(".//*[@id='changes']//tbody/tr")
    assert texts(first, "*") == ["Y", "80.00", "0.00", "-80.00", "+2"]
    assert texts(page(), ".//*[@id='broken']//*[@class='word']") == ["b", "c"]
    assert texts(page(), ".//*[@id='worse']//*[@class='word']") == ["e", "f"]


def test_a_boundary_error_shows_both_spans(searn):
    assert "gold:4: [c d] e  ->  [c] d e\n" in searn(*write("ner"), "--errors", "--report", "page.html").out
    assert texts(page(), ".//*[@id='errors']//td/div") == ["gold: [c d] e", "predicted: [c] d e"]


@pytest.mark.parametrize(
    ("task", "options", "phrase"),
    [
        ("pos", "--max-drop 1", "--baseline"),
        ("pos", "--baseline gold --max-drop -1", "0 or more"),
        ("pos", "--baseline gold --max-drop nan", "0 or more"),
        ("pos", "--baseline absent", "absent: no such file"),
        ("pos", "--baseline other", "other:2: the word is 'z'"),
        ("mt", "--baseline other", "other: the baseline has 2 lines"),
        ("pos", "--report gold", "also an input"),
        ("pos", "--baseline other --report other", "also an input"),
        ("pos", "--report absent/page.html", "no folder"),
        ("dep", "--errors --align", "leave out --align"),
        ("pos", "--report -", "give --report a file"),
    ],
)
def test_bad_options_and_baselines_are_refused(searn, task, options, phrase):
    Path("other").write_text("a X\nz Y\n")
    assert searn(*write(task), *options.split()).refused(phrase)


@pytest.mark.parametrize("task", CASES)
def test_errors_are_gathered_with_their_places(searn, task):
    found = json.loads(searn(*write(task), "--errors", "--json").out)["errors"]
    assert found == [
        {
            "kind": kind,
            "gold": gold,
            "predicted": predicted,
            "count": len(places),
            "examples": [
                dict(zip(("file", "line", "text", "predicted"), ("gold", *place), strict=False))
                for place in places
            ],
        }
        for kind, gold, predicted, places in CASES[task][3]
    ]


def test_errors_are_printed_as_an_editor_finds_them(searn):
    assert searn(*write("pos"), "--errors").out.startswith("2 × label: Y -> X\n  gold:5: c [d] e\n")


def test_each_tagged_column_has_its_own_errors(searn):
    write("dep")
    Path("predicted").write_text(Path("gold").read_text().replace("e\t_\tX", "e\t_\tY"))
    for name in FILES:
        Path(name).write_text(Path(name).read_text().replace("\t_\t_\t", "\tx\t_\t"))
    report = searncli.evaluate(*FILES, task="pos", errors=True, settings={"data.target": ["upos", "xpos"]})
    assert [(each.gold, each.predicted, each.count) for each in report.errors] == [("upos:X", "upos:Y", 1)]


@pytest.mark.parametrize("task", CASES)
def test_an_output_with_no_errors_says_so(searn, task):
    write(task)
    assert (
        "no errors" in searn("eval", "--task", task, "gold", "gold", "--errors", "--report", "page.html").out
    )
    assert "No sentence has an error." in texts(page(), ".//*[@id='worst']/p")


def test_the_matrix_keeps_wrong_spans_off_its_diagonal(searn):
    assert "errors" not in json.loads(searn(*write("ner"), "--report", "page.html", "--json").out)
    assert [texts(row, "*") for row in page().iterfind(".//*[@id='matrix']//tr")] == [
        ["", "L", "P", "none", "wrong boundary"],
        ["L", "", "1", "1", ""],
        ["P", "", "1", "", "1"],
        ["none", "1", "", "", ""],
    ]
    assert page().find(".//*[@id='curve']") is None


def test_a_matrix_of_many_labels_is_folded_and_loses_no_error(searn):
    Path("gold").write_text("".join(f"w T{n}\n" for n in range(60)))
    Path("predicted").write_text("".join(f"w T{n + 1}\n" for n in range(60)))
    searn("eval", "--task", "pos", *FILES, "--report", "page.html")
    assert len(page().findall(".//*[@id='matrix']//tbody/tr")) == 24 + 1
    assert sum(int(text or 0) for text in texts(page(), ".//*[@id='matrix']//td")) == 60


def test_the_worst_sentence_comes_first_with_its_wrong_marks_picked_out(searn):
    searn(*write("pos"), "--report", "page.html")
    first, second = page().iterfind(".//*[@id='worst']/figure")
    assert texts(first, "figcaption") + texts(second, "figcaption") == ["gold:4 2 errors", "gold:1 1 error"]
    assert texts(first, ".//*[@class='mark gold wrong']") == ["Y", "Y"]
    assert texts(first, ".//*[@class='mark predicted wrong']") == ["X", "X"]


def test_a_parent_is_drawn_outside_its_only_child(searn):
    Path("gold").write_text("(S (VP (V go)))\n")
    Path("predicted").write_text("(S (NP (V go)))\n")
    searn("eval", "--task", "const", *FILES, "--report", "page.html")
    downward = sorted(page().find(".//*[@class='piece']"), key=lambda each: each.get("style"))
    assert [each.text for each in downward] == ["S", "VP", "go", "NP", "S"]


def test_an_arc_runs_from_the_middle_of_its_head_to_that_of_its_word(searn):
    searn(*write("dep"), "--report", "page.html")
    arcs = [each for each in page().iter("i") if "wrong" in each.get("class")]
    # The middle of word n is the grid's line 2n.
    assert {each.get("class"): each.get("style").split("/")[1::2] for each in arcs} == {
        "arc back gold wrong": ["2", "4"],
        "arc back predicted wrong": ["2", "6"],
        "arc forward gold wrong": ["8", "10"],
        "arc forward predicted wrong": ["6", "10"],
    }


@pytest.mark.parametrize("task", ["chunk", "mt"])
def test_a_model_equals_its_own_output_and_its_page_has_its_curve(searn, task):
    model = train_briefly(task, "searn", "model", {"searn.iterations": 2})
    gold = str(labelled(task, "test"))
    model.decode(gold.partition(",")[0], "baseline", jobs=1)
    report = searncli.evaluate(gold, model, baseline="baseline", max_drop=0, report="page.html", jobs=1)
    metric = report.baseline.metric
    assert report.baseline == searncli.Comparison(
        metric, pytest.approx(report.metrics[metric]), 0, 0, 0, None
    )
    points = texts(page(), ".//*[@id='curve']//circle")  # the chunker's tagger has one iteration, so none
    assert [point.split()[0] for point in points] == [f"{row.dev:.2f}" for row in model.iterations[-2:]]


def test_a_stage_of_one_iteration_has_no_curve():
    rows = [("tagger", 1), ("parser", 1), ("parser", 2)]
    iterations = [searncli.Iteration(stage, number, 0.5, 10, 90.0) for stage, number in rows]
    breakdown = Breakdown(
        "f1", np.ones((1, 1)), lambda totals: totals[..., 0], lambda _: SentenceDiff("", [], [], [])
    )
    several, one = (
        parsed(render_page("gold", searncli.Report({}, {}, ""), breakdown, each))
        for each in (iterations, iterations[:1])
    )
    assert texts(several, ".//*[@id='curve']//figcaption") == ["parser"]
    assert one.find(".//*[@id='curve']") is None


def test_the_page_may_not_replace_the_model(searn, chunker):
    shutil.copy(chunker.path, "model")
    assert searn("eval", "--model", "model", CHUNKS / "test.txt", "--report", "model").refused(
        "also an input"
    )


@pytest.fixture
def hostile(searn):
    """Writes a page with markup for its words, its labels and its file's name."""
    name = "<b>\"&'.txt"
    Path(name).write_text("".join(f"{word}\t{word}\n" for word in HOSTILE), encoding="utf-8")
    Path("predicted").write_text("".join(f"{word}\tX\n" for word in HOSTILE), encoding="utf-8")
    assert searn("eval", "--task", "pos", name, "predicted", "--report", "page.html").status == 0
    return name


def check_text_is_text(root, name):
    assert texts(root, "head/title") == [f"Evaluation on {name}"]
    assert texts(root, ".//*[@class='word']") == HOSTILE
    assert texts(root, ".//*[@class='piece']/*[@class='mark gold wrong']") == HOSTILE
    assert {each.get("title") for each in root.iter("td")} >= {f"gold: {w}\npredicted: X" for w in HOSTILE}
    assert not {each.tag for each in root.iter()} & {"script", "img", "link"}
    assert not {key for each in root.iter() for key in each.attrib} & {"src", "href"}
    for each in root.find("body").iter():
        if "\u202e" in (each.text or ""):
            assert each.tag == "bdi" or each.get("dir") == "auto"


def test_text_stays_text(hostile):
    check_text_is_text(page(), hostile)


def page_that_says(text, source):
    """Return a page with every section, and with `text` wherever a user's text can appear."""
    pairs = [Pair(Mark(0, 1, text, 1), Mark(0, 1, text + "2", -1)), Pair(Mark(1, 2, text), None)]
    sentence = SentenceDiff(text, [1, 2], [text, text], pairs, source and text)
    breakdown = Breakdown(text, np.ones((1, 1)), lambda totals: totals[..., 0], lambda _: sentence)
    report = searncli.Report(
        {text: 1.0},
        {text: {text: 1.0}},
        text,
        searncli.Comparison(text, 1, 0, 0, 0, text),
        [
            searncli.Confusion(
                "label", text, text, 1, [{"file": text, "line": 1, "text": text, "predicted": text}]
            )
        ],
    )
    right = replace(sentence, pairs=[Pair(pair.gold, pair.gold) for pair in pairs])
    iterations = [searncli.Iteration(text, number, 0.5, 10, 90.0) for number in (1, 2)]
    return parsed(render_page(text, report, breakdown, iterations, replace(breakdown, diff=lambda _: right)))


def outline(root):
    """Return each element's tag, attributes and text, in the order of the document."""
    return [
        value or ""
        for each in root.iter()
        for value in (each.tag, *each.attrib, *each.attrib.values(), each.text, each.tail)
    ]


@pytest.mark.parametrize("source", [None, "a translation has one"])
@pytest.mark.parametrize("kind", [str, Markup])
def test_hostile_text_changes_nothing_but_the_text_in_any_section(kind, source):
    hostile = "</title></style>\"'><script>1</script><!--&amp;{{ 7 * 7 }}{% raw %}\n  x"
    plain = "T" * len(hostile)  # a drawing is cut by the width of its words
    expected = [value.replace(plain, hostile) for value in outline(page_that_says(plain, source))]
    assert outline(page_that_says(kind(hostile), source)) == expected


def test_a_control_character_is_shown_as_its_picture():
    assert texts(page_that_says("a\0\x1b\r", None), ".//*[@id='worst']//*[@class='word']") == ["a␀␛␍"] * 2


def test_text_stays_text_in_a_browser(hostile):
    check_text_is_text(in_browser("page.html"), hostile)


@pytest.mark.parametrize(("required", "outcome"), [("1", pytest.fail), ("", pytest.skip)])
def test_a_missing_browser_fails_a_test_only_where_one_is_required(monkeypatch, required, outcome):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("SEARN_REQUIRE_BROWSER", required)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        in_browser("page.html")
    assert raised.type is outcome.Exception


@pytest.mark.parametrize(("words", "direction"), [("IBM שלום עולם", "rtl"), ("שלום means peace", "ltr")])
def test_a_sentence_runs_in_the_direction_of_most_of_its_letters(searn, words, direction):
    for name, label in zip(FILES, "XY", strict=True):
        Path(name).write_text("".join(f"{word} {label}\n" for word in words.split()), encoding="utf-8")
    searn("eval", "--task", "pos", *FILES, "--report", "page.html")
    assert page().find(".//*[@class='drawing scroll']").get("dir") == direction


def test_the_command_line_imports_none_of_this_until_it_is_asked_for():
    code = "import sys, searncli.cli, searncli.tasks.tagging.task; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {
        "searncli.report",
        "searncli.metrics.breakdown",
        "searncli.workflows.evaluation.review",
    } & set(loaded.split())


def test_jinja2_is_imported_only_to_write_a_page(searn):
    write("pos")
    code = (
        "import sys, searncli\n"
        "for page in (None, 'page.html'):\n"
        "    searncli.evaluate('gold', 'predicted', task='pos', baseline='gold', errors=True, report=page)\n"
        "    print('jinja2' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "True"]
