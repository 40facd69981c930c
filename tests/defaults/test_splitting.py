"""Untidy prose is split into the words and sentences that tidy prose would have."""

import io
import json
import re
from pathlib import Path

import pytest

import searncli

TREEBANK = Path(__file__).parents[2] / "data/samples/treebank"
QUICK = {"searn.iterations": 1}
TOWNS = ["Tromsø", "Bergen", "Narvik", "Molde", "Alta", "Vardø"]
FRAMES = ["We went to {} last week .", "Mr. Berg did n't like {} .", "Then she left {} , and it rained ."]


def labelled(frame, name):
    before, after = (side.split() for side in frame.split("{}"))
    return [(word, "O") for word in before] + [(name, "B-LOC")] + [(word, "O") for word in after]


def trained(folder, task, name, content, **settings):
    (path := folder / name).write_text(content, encoding="utf-8")
    return searncli.train(task, path, dev=path, model=folder / "model", settings=QUICK | settings, jobs=1)


def columns(frames):
    sentences = (labelled(frame, town) for frame in frames for town in TOWNS)
    return "\n".join("".join(f"{word}\t{label}\n" for word, label in each) for each in sentences)


def documents(texts):
    """A span is marked as {this}."""
    lines = []
    for marked in texts:
        found = enumerate(re.finditer(r"\{[^}]*\}", marked))
        spans = [[each.start() - 2 * n, each.end() - 2 * n - 2, "X"] for n, each in found]
        lines.append(json.dumps({"text": re.sub("[{}]", "", marked), "label": spans}) + "\n")
    return "".join(lines)


@pytest.fixture(scope="module")
def by_rules(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("rules"), "ner", "train.txt", columns(FRAMES))


@pytest.fixture(scope="module")
def by_spans(tmp_path_factory):
    frames = [each.replace(" .", ".").replace(" ,", ",").replace(" n't", "n't") for each in FRAMES]
    texts = [frame.replace("{}", f"{{{town}}}") for frame in frames for town in TOWNS]
    return trained(tmp_path_factory.mktemp("spans"), "ner", "train.jsonl", documents(texts))


@pytest.fixture(scope="module")
def by_treebank(tmp_path_factory):
    content = (TREEBANK / "train.conllu").read_text(encoding="utf-8")
    return trained(tmp_path_factory.mktemp("treebank"), "pos", "train.conllu", content)


@pytest.fixture(params=["by_rules", "by_spans", "by_treebank"])
def model(request):
    return request.getfixturevalue(request.param)


def words(model, text):
    return [token.text for token in model(text).tokens]


def sentences(model, text):
    return [sentence.text for sentence in model(text).sentences]


def decoded(model, text, **options):
    output = io.StringIO()
    model.decode(io.StringIO(text), output, jobs=1, **options)
    return output.getvalue()


def test_curly_quotes_are_cut_as_straight_ones_and_stay_in_the_output(model):
    curly = "She said “no.” The dog didn’t see Anna’s \u2018cat’ in the ’90s."
    straight = str.maketrans("“”\u2018’", "\"\"''")
    assert [each.translate(straight) for each in words(model, curly)] == words(
        model, curly.translate(straight)
    )
    assert "".join(words(model, curly)) == curly.replace(" ", "")


def test_a_treebank_with_curly_apostrophes_teaches_the_cuts_of_straight_ones(tmp_path):
    content = (TREEBANK / "train.conllu").read_text(encoding="utf-8").replace("'", "’")
    tagger = trained(tmp_path, "pos", "train.conllu", content)
    assert words(tagger, "The dog didn't bark.") == ["The", "dog", "did", "n't", "bark", "."]


@pytest.mark.parametrize("mark", ["\u200e", "\u200b", "\xad", "\u2069", "\ufeff", "\u200c"])
def test_an_invisible_mark_moves_no_cut_and_is_in_a_token_only_within_a_word(model, mark):
    document = model("We left ~Mol~de~.~ ~ Then it rained.".replace("~", mark))
    assert [[token.text for token in each.tokens] for each in document.sentences] == [
        ["We", "left", f"Mol{mark}de", "."],
        ["Then", "it", "rained", "."],
    ]


@pytest.mark.parametrize("word", ["می\u200cگفتم", "അവന്\u200d", "👩\u200d🔬"])
def test_a_joiner_that_spells_a_word_stays_in_it(model, word):
    assert words(model, f"We {word} left") == ["We", word, "left"]


def test_a_mark_beside_a_name_is_outside_its_span_and_still_in_the_text(by_rules):
    text = "We went to \u200eMolde\u200e last week."
    sentence = json.loads(decoded(by_rules, text, raw=True, output_format="jsonl"))
    (span,) = sentence["spans"]
    assert (sentence["text"], span["text"]) == (text, "Molde")
    assert (span["start"], span["end"]) == (span["doc_start"], span["doc_end"]) == (12, 17)
    assert "\t\u200eMolde\u200e\t" in decoded(by_rules, text, raw=True, output_format="conllu")


def test_a_gold_span_counts_with_or_without_the_mark_beside_it(by_spans, tmp_path):
    texts = ["We went to {\u200eMolde\u200e} last week.", "We went to \u200e{Alta} last week."]
    (gold := tmp_path / "gold.jsonl").write_text(documents(texts))
    assert searncli.evaluate(gold, by_spans, jobs=1).metrics["f1"] == 100


@pytest.mark.parametrize(
    "between", ["—", "\u2013", "--", "...", "…", "[1]", "¹", "<br>", "</b><i>", "&nbsp;", "[2][3]"]
)
def test_words_part_at_a_dash_an_ellipsis_a_footnote_mark_or_markup(model, between):
    found = words(model, f"We left Narvik{between}then it rained.")
    assert (found[2], found[-4]) == ("Narvik", "then")


@pytest.mark.parametrize("marked", ["**Narvik**", "_Narvik_", "<b>Narvik</b>", "[Narvik](http://a.org/b)"])
def test_markup_comes_off_a_word(model, marked):
    assert "Narvik" in words(model, f"We left {marked}, and it rained.")


@pytest.mark.parametrize(
    ("first", "gap", "second"),
    [
        ("We left Narvik.[1][2]", " ", "Then it rained."),
        ("We left Narvik.[citation needed]", " ", "Then it rained."),
        ("We left Narvik. [1]", " ", "Then it rained."),
        ("We left Narvik.¹²", " ", "Then it rained."),
        ("**We left Narvik.**", " ", "*Then* it rained."),
        ("We left Narvik.", " ", '<a href="x">Then</a> it rained.'),
        ("<p>We left Narvik.</p>", "", "<p>Then it rained.</p>"),
        ("他来了。[1]", "", "她走了。"),
    ],
)
def test_a_footnote_mark_or_markup_hides_no_end_of_a_sentence(model, first, gap, second):
    assert sentences(model, first + gap + second) == [first, second]


@pytest.mark.parametrize("word", ["km²", "snake_case", "@anna_", "1990\u20131995", "f**k", "e-mail", "../a"])
def test_the_rules_leave_whole_a_word_that_only_resembles_markup(by_rules, word):
    assert words(by_rules, f"We left {word} then") == ["We", "left", word, "then"]


@pytest.mark.parametrize(
    "address",
    ["https://example.org/a--b_(c)?d=1", "www.example.no", "anna.berg+x@post.example.no", "example.com"],
)
def test_an_address_is_one_token_for_a_treebank_that_has_none(by_treebank, address):
    assert words(by_treebank, f"The dog saw ({address}) too.")[3:6] == ["(", address, ")"]


def test_a_hyphen_is_split_only_if_the_training_data_always_splits_it(tmp_path):
    splitting = [*FRAMES, "A {} - based firm grew ."]
    for frames, expected in (splitting, "Alta - born"), ([*splitting, "{} is well-known ."], "Alta-born"):
        assert words(trained(tmp_path, "ner", "train.txt", columns(frames)), "Alta-born") == expected.split()


@pytest.mark.parametrize("recase", [str.lower, str.upper, str.title])
def test_sentences_end_in_text_whose_case_says_nothing(by_rules, by_spans, recase):
    expected = [recase(each) for each in ["Mr. Berg left last week.", "Then it rained.", "We went to Molde."]]
    for each in by_rules, by_spans:
        assert sentences(each, " ".join(expected)) == expected


@pytest.mark.parametrize("recase", [str.lower, str.upper, str.title])
def test_a_learned_splitter_cuts_recased_text_as_it_cuts_ordinary_text(by_treebank, recase):
    text = "The dog didn't see the old cat. It slept in the house."
    assert len(sentences(by_treebank, recase(text))) == 2
    assert [each.lower() for each in words(by_treebank, recase(text))] == [
        each.lower() for each in words(by_treebank, text)
    ]


@pytest.fixture(scope="module", params=["train.txt", "train.jsonl"])
def requests(request, tmp_path_factory):
    frames = ["weather in {}", "weather in st {} tonight", "take me to {} please"]
    texts = [frame.replace("{}", f"{{{town}}}") for frame in frames for town in TOWNS]
    content = columns(frames) if request.param == "train.txt" else documents(texts)
    return trained(tmp_path_factory.mktemp("requests"), "ner", request.param, content.replace("Alta", "alta"))


def test_a_model_that_met_no_stops_takes_a_line_for_a_sentence(requests):
    text = "Weather in St. Alta?!\nThanks. Take me to Main St.\n"
    expected = [
        ["Weather", "in", "St.", "Alta", "?!"],
        ["Thanks", ".", "Take", "me", "to", "Main", "St", "."],
    ]
    assert [[token.text for token in each.tokens] for each in requests(text).sentences] == expected
    written = decoded(requests, text, raw=True, output_format="columns").strip().split("\n\n")
    assert [[line.split()[0] for line in each.split("\n")] for each in written] == expected


def test_such_a_model_reads_an_abbreviation_as_it_reads_the_word_without_a_stop(requests):
    with_stop, without = (
        requests(f"weather in {each} Molde tonight", confidence=True) for each in ("st.", "st")
    )
    assert with_stop.sentences[0].confidence == without.sentences[0].confidence


@pytest.mark.parametrize(
    "frame",
    [
        "Hei. {Pay for the THING. Keep the THING safe.} That is all.",
        "你好。{请付THING的钱。请保管好。}就这些。",
    ],
)
def test_spans_that_hold_a_sentences_stop_are_found_whole(tmp_path, frame):
    texts = [frame.replace("THING", thing) for thing in ["boat", "tent", "stove", "canoe", "lamp", "rope"]]
    trained(tmp_path, "ner", "train.jsonl", documents(texts))
    marked = frame.replace("THING", "sledge")
    found = searncli.load(tmp_path / "model")(re.sub("[{}]", "", marked)).spans
    assert [span.text for span in found] == re.findall(r"\{(.*)\}", marked)


def test_a_stop_inside_names_leaves_other_sentences_apart(tmp_path):
    texts = [f"We met {{{name} Corp. Europe}} there. It rained." for name in TOWNS]
    model = trained(tmp_path, "ner", "train.jsonl", documents(texts))
    assert len(sentences(model, "We met Acme Corp. Europe today. It snowed.")) == 2


def test_what_a_pattern_matches_is_one_token_that_the_pattern_can_read(tmp_path):
    texts = [f"Ask {{@{town.lower()}}}, not {town}." for town in TOWNS]
    settings = {"features.patterns": {"handle": r"^@\w+", "all": r".+"}, "features.extend": [["w.handle"]]}
    trained(tmp_path, "ner", "train.jsonl", documents(texts), **settings)
    found = words(searncli.load(tmp_path / "model"), "Ask (@ola_n), not a@b.")
    assert found == ["Ask", "(", "@ola_n", ")", ",", "not", "a", "@", "b", "."]


@pytest.mark.parametrize(
    ("entry", "tokens"),
    [
        ("St. John’s", "St . John ' s"),
        ("St. John's", "St. John ’s"),
        ("Baden - Baden", "Baden-Baden"),
        ("Don't Stop", "Do n't Stop"),
        ("北京大学", "北 京 大学"),
    ],
)
def test_a_gazetteers_entry_matches_however_it_is_cut(tmp_path, caplog, entry, tokens):
    """Training warns of a gazetteer that matches nothing."""
    (names := tmp_path / "names.txt").write_text(entry, encoding="utf-8")
    content = columns([f"From {tokens} to {{}} ."])
    trained(tmp_path, "ner", "train.txt", content, **{"features.gazetteers.known": str(names)})
    assert "same value for every word" not in caplog.text


def first_column(text):
    return " ".join(line.split("\t")[0] or "/" for line in text.strip().split("\n"))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("We left Molde. Then\nit rained.\n", {}, "We left Molde . / Then / it rained ."),
        ("We left Molde. Then\nit rained.\n", {"raw": True}, "We left Molde . / Then / it rained ."),
        ("We left Molde.\n", {"settings": {"data.format": "text"}}, "We left Molde."),
        ("Mr. Berg is Molde-born . So am I .\n", {}, "Mr. Berg is Molde-born . So am I ."),
    ],
)
def test_a_model_of_documents_splits_prose_as_in_training_and_keeps_tokens(
    by_spans, caplog, text, options, expected
):
    assert first_column(decoded(by_spans, text, output_format="columns", **options)) == expected
    assert "--raw" not in caplog.text or "settings" in options


def test_a_line_break_is_a_space_for_a_model_of_wrapped_documents(tmp_path):
    model = trained(tmp_path, "ner", "train.jsonl", documents(f"We left {{New\n{each}}}." for each in TOWNS))
    assert first_column(decoded(model, "We left\nAlta.\n", output_format="columns")) == "We left Alta ."


@pytest.mark.parametrize("texts", [["We left Molde.", "It rained."], ["go home"], ["他来了。", "她走了。"]])
def test_a_list_of_sentences_is_refused_with_the_name_of_pipe(by_rules, texts):
    with pytest.raises(searncli.SearnError, match=r"model\.pipe"):
        by_rules(texts)


def test_words_may_hold_spaces(by_rules, tmp_path):
    assert len(by_rules(["We", "left", "New York"]).tokens) == 3
    model = trained(tmp_path, "ner", "train.txt", columns(FRAMES).replace("Alta", "Hà Nội"))
    assert len(model(["Chúng tôi", "Hà Nội"]).tokens) == 2


def test_text_in_capitals_is_not_taken_for_another_language(by_treebank, caplog):
    decoded(by_treebank, "THE DOG SLEPT IN THE HOUSE .\n" * 20)
    assert "unknown" not in caplog.text
    decoded(by_treebank, "HUNDEN SOV INNE HELE DAGEN\n" * 20)
    assert "unknown" in caplog.text


def test_the_rules_keep_whole_what_a_pattern_matches_in_the_training_words(tmp_path):
    settings = {"features.patterns": {"item": r"^\(\w\)$", "end": "(..)$"}, "features.extend": [["w.item"]]}
    model = trained(tmp_path, "ner", "train.txt", columns([*FRAMES, "See (a) on {} ."]), **settings)
    assert words(model, "See (b), (too).") == ["See", "(b)", ",", "(", "too", ")", "."]
