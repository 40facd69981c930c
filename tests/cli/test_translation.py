"""`mt` from files to files, on a language pair whose translations follow from one rule."""

import json
from itertools import product
from pathlib import Path

import pytest
from toys import SAMPLES

import searncli

SUBJECTS = {"er": "he", "sie": "she", "tom": "tom", "eva": "eve"}
VERBS = {"gesehen": "seen", "gekauft": "bought", "gemalt": "painted", "gefunden": "found"}
OBJECTS = {"brot": "bread", "obst": "fruit", "glas": "glass", "holz": "wood", "gold": "gold"}
# The verb changes places with its object.
PAIRS = [
    (f"{subject} hat {thing} {verb} .", f"{SUBJECTS[subject]} has {VERBS[verb]} {OBJECTS[thing]} .")
    for subject, verb, thing in product(SUBJECTS, VERBS, OBJECTS)
]
TEST, DEV = PAIRS[::9], PAIRS[1::9]
TRAIN = [pair for pair in PAIRS if pair not in TEST + DEV]
LINKS = "0-0 1-1 2-3 3-2 4-4"


def write(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def sides(name, pairs):
    return ",".join(write(f"{name}.{n}", side) for n, side in enumerate(zip(*pairs, strict=True)))


@pytest.fixture
def train(searn):
    def train(*settings, pairs=TRAIN, dev=DEV, jobs=1):
        options = [word for each in settings for word in ("--set", each)]
        options += ["--dev", sides("dev", dev)] if dev else []
        return searn("train", "--task", "mt", "--train", sides("train", pairs), "--jobs", jobs, *options)

    return train


@pytest.fixture
def translate(searn):
    def translate(lines, *options):
        done = searn("decode", write("input", lines), *options)
        assert done.status == 0, done.err
        return done.out.split("\n")[:-1]

    return translate


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mt")
    data, dev = sides(folder / "train", TRAIN), sides(folder / "dev", DEV)
    return searncli.train("mt", data, dev=dev, model=folder / "mt.searn", jobs=1).path


@pytest.mark.parametrize(
    "settings",
    [
        "space=phrase",
        "space=word",
        "loss=nist",
        "searn.preset=classic",
        "method=log-linear",
        "method=log-linear space=word loss=nist",
    ],
)
def test_every_way_of_training_learns_to_move_the_verb(train, translate, settings):
    write("links", [LINKS] * len(TRAIN))
    assert train("data.alignments=links", *settings.split()).status == 0
    sources, targets = map(list, zip(*TEST, strict=True))
    assert translate(sources) == translate(sources, "--beam", 8) == targets


@pytest.mark.parametrize("beam", [1, 4])
def test_there_is_one_output_line_for_each_input_line_whatever_it_looks_like(translate, model, beam):
    lines = ["", "er hat brot gekauft .", " \t", "-DOCSTART-", "(s (np x))", "1\ter\t_", "# x", "<s> |||", ""]
    output = translate(lines, "--model", model, "--beam", beam)
    assert [bool(line) for line in output] == [bool(line.strip()) for line in lines]
    assert output[1] == "he has bought bread ."
    assert translate(["", ""], "--model", model, "--beam", beam) == ["", ""]
    assert translate([], "--model", model, "--beam", beam) == []


def test_an_unknown_word_is_copied(translate, model):
    assert translate(["zoë hat brot gekauft ."], "--model", model) == ["zoë has bought bread ."]


def test_a_copied_word_keeps_the_spelling_that_it_has_on_its_line(translate, model):
    names = ["zoe\u0308", "zo\u00eb", "\u212b"]  # NFC changes the first and the last
    lines = [f"{name} hat brot gekauft ." for name in names]
    assert translate(["", *lines], "--model", model) == [
        "",
        *(f"{name} has bought bread ." for name in names),
    ]


def test_sentence_marks_and_their_entities_are_words_like_any_other(train, translate):
    pairs = [("auf", "<s>"), ("zu", "</s>"), ("<s>", "open"), ("amp", "&lt;s&gt;")]
    write("links", ["0-0"] * len(pairs))
    assert train("data.alignments=links", pairs=pairs, dev=None).status == 0
    assert translate([source for source, _ in pairs]) == [target for _, target in pairs]


def test_parallel_text_in_place_of_one_side_gets_a_warning(searn, model):
    write("bars", map(" ||| ".join, TEST)), write("tabs", map("\t".join, TEST))
    write("side", ["a ||| b", *(target for _, target in TEST[1:])])
    assert "bars: this looks like parallel text" in searn("decode", "--model", model, "bars").err
    assert "bars: this looks like parallel text" in searn("eval", "--task", "mt", "bars", "side").err
    assert "tabs: this looks like parallel text" in searn("eval", "--task", "mt", "side", "tabs").err
    assert "parallel text" not in searn("eval", "--task", "mt", "side", "side").err
    assert searn("eval", "--model", model, "bars").err == ""


def test_a_pair_of_files_with_no_model_is_refused_with_the_way_to_score_a_file(searn):
    pair = sides("test", TEST)
    assert searn("eval", "--task", "mt", pair).refused("no such model", "GOLD and PREDICTED")
    assert searn("eval", "--task", "mt", pair, "test.1").refused(pair, "REFERENCE PREDICTED")


def test_prose_given_to_a_model_of_lower_case_tokens_gets_one_warning(searn, model):
    # Long enough to be read in several blocks.
    prose = write("prose", ["Er hat Brot gekauft.", *["Ja." + " " * 2000 + "x"] * 600])
    assert searn("decode", "--model", model, prose).err.count("warning") == 1
    assert "data.raw" in searn("decode", "--model", model, write("prose", ["Er hat Brot gekauft."])).err
    assert searn("decode", "--model", model, write("tokens", ["er hat brot gekauft ."])).err == ""


def test_a_raw_model_takes_prose_and_gives_prose(searn, translate):
    assert searn("train", "--config", SAMPLES.parents[1] / "configs" / "mt.yaml", "--jobs", 1).status == 0
    lines = ["Der Lehrer ist nicht müde.", "", "Wo ist das rote Auto?"]
    assert translate(lines, "--beam", 8) == ["The teacher isn't tired.", "", "Where is the red car?"]
    assert searn("decode", "input").err == ""


@pytest.mark.parametrize("dev", [DEV, None], ids=["dev", "held-out"])
def test_given_alignments_decide_the_phrases(train, translate, dev):
    # These links are wrong on purpose: they pair each verb with the object.
    write("links", ["", *["0-0 1-1 2-2 3-3 4-4"] * len(TRAIN)])
    done = train("data.alignments=links", pairs=[("", "x"), *TRAIN], dev=dev)
    assert done.err.count("skipped 1 ") == 1
    assert translate(["brot"])[0] in VERBS.values()


def test_alignments_that_do_not_fit_are_refused_with_the_place(train):
    write("links", [LINKS] * 3)
    assert train("data.alignments=links").refused("links", "3 lines", str(len(TRAIN)))
    write("links", [LINKS, "0-5", *[LINKS] * (len(TRAIN) - 2)])
    assert train("data.alignments=links").refused("links:2", "0-5")


def test_tables_with_no_usable_phrase_pair_are_refused(train):
    write("links", [""] * len(TRAIN))
    assert train("data.alignments=links").refused("links", "no usable phrase pair")
    write("table", ["er hat ||| he has ||| 1 1 1 1"])
    assert train("data.phrase_table=table", "mt.phrase_length=1").refused("table", "mt.phrase_length")
    assert not Path("model.searn").exists()


@pytest.mark.parametrize(
    ("sources", "share"),
    [(["has"], "100%"), (["hat", "."], "60%"), (["hat", *(f"{verb} ." for verb in VERBS)], None)],
)
def test_a_table_that_lacks_most_source_words_gets_a_warning(train, sources, share):
    # Of each sentence's five words, one is `hat`, one a verb and one the full stop.
    write("table", [f"{source} ||| x ||| 1 1 1 1" for source in sources])
    done = train("data.phrase_table=table", "searn.iterations=1")
    assert done.status == 0
    assert f"table: {share} of the" in done.err if share else "warning" not in done.err


def test_a_given_phrase_table_is_the_only_one(train, translate):
    write("table", ["brot ||| a loaf ||| 1 1 1 1", "er ||| he ||| 1 1 1 1"])
    assert train("data.phrase_table=table").status == 0
    assert translate(["brot", "obst"]) == ["a loaf", "obst"]


@pytest.mark.parametrize(("liked", "other"), [("bank", "bench"), ("bench", "bank")])
@pytest.mark.parametrize("key", ["language_model", "target_text"])
def test_a_given_language_model_or_more_text_settles_a_tie(train, translate, key, liked, other):
    words = {**SUBJECTS, **VERBS, **OBJECTS, "hat": "has", ".": "."}
    pairs = [*words.items(), ("sitz", "bank"), ("sitz", "bench"), ("hat", "wood"), ("brot", "has")]
    write("table", [f"{source} ||| {target} ||| 1 1 1 1" for source, target in pairs])
    write("target_text", [liked] * 20 + [f"a {other} here"])
    unigrams = ["-99\t<s>", "-1\t</s>", "-3\t<unk>", f"-1\t{liked}", f"-2\t{other}"]
    unigrams += [f"{-2 if word in ('has', 'wood') else -1}\t{word}" for word in words.values()]
    write(
        "language_model", ["\\data\\", f"ngram 1={len(unigrams)}", "", "\\1-grams:", *unigrams, "", "\\end\\"]
    )
    assert train("data.phrase_table=table", f"data.{key}={key}", "method=log-linear").status == 0
    assert translate(["sitz"]) == [liked]


@pytest.mark.parametrize(
    "settings",
    [
        ["data.alignments=a", "data.raw=true"],
        ["data.alignments=a", "data.phrase_table=b"],
        ["data.target_text=a", "data.language_model=b"],
        ["searn.iterations=1", "method=log-linear"],
        ["mert.beam=4"],
    ],
)
def test_a_key_that_would_be_ignored_is_refused(train, settings):
    assert train(*settings).refused(settings[0].partition("=")[0])


def test_sides_of_unequal_length_are_refused_with_both_counts(searn):
    write("de", ["a", "b", "c"]), write("en", ["a", "b"])
    assert searn("train", "--task", "mt", "--train", "de,en").refused("3 lines", "has 2")
    assert searn("train", "--task", "mt", "--train", "de,de", "--dev", "de,en").refused("3 lines", "has 2")
    assert searn("eval", "--task", "mt", "de", "en").refused("3 lines", "has 2")
    assert not Path("model.searn").exists()


@pytest.mark.parametrize("method", ["searn", "log-linear"])
def test_empty_pairs_are_counted_in_training_and_keep_their_place_in_dev(train, translate, method):
    empty = [("", "he"), ("er", ""), ("", "")]
    done = train(f"method={method}", pairs=empty + TRAIN, dev=empty + DEV)
    assert (done.status, done.err.count("skipped 3 ")) == (0, 1)
    assert translate([TEST[0][0]]) == [TEST[0][1]]


@pytest.mark.parametrize("method", ["searn", "log-linear"])
def test_one_pair_of_one_word_is_enough_to_train_on(train, translate, method):
    write("links", ["0-0"])
    assert train("data.alignments=links", f"method={method}", pairs=[("ja", "yes")], dev=None).status == 0
    assert translate(["ja"]) == ["yes"]


def test_a_translation_may_match_any_reference(searn, train):
    def both(pairs):
        return [(source, target, "it is not so .") for source, target in pairs]

    assert train(pairs=both(TRAIN), dev=both(DEV)).status == 0
    sides("test", both(TEST))
    for gold in ["test.0,test.2,test.1"], ["test.0,test.2", "--reference", "test.1"]:
        report = json.loads(searn("eval", "--model", "model.searn", *gold, "--json").out)
        assert report["bleu"] == pytest.approx(100)
        assert "references:2" in report["signature"]


@pytest.mark.parametrize("method", ["searn", "log-linear"])
def test_the_model_is_the_same_for_any_jobs_and_file_names(train, method, tmp_path):
    models = []
    for jobs in 1, 2:
        text = write(tmp_path / f"secret{jobs}", ["he has gold ."])
        assert train(f"method={method}", f"data.target_text={text}", jobs=jobs).status == 0
        models.append(Path("model.searn").read_bytes())
    assert models[0] == models[1]
    assert b"secret" not in models[0]


@pytest.mark.parametrize(
    ("options", "precision"),
    [
        ([], 4 / 5),  # all but `The`
        (["--lowercase"], 1),
        (["--tokenizer", "none"], 2 / 4),  # nor `down.`
        (["--tokenizer", "none", "--lowercase"], 3 / 4),
        (["--reference", "other"], 1),
    ],
)
def test_the_scoring_options_decide_which_words_match(searn, options, precision):
    write("gold", ["the cat sat down ."]), write("other", ["The end"]), write("guess", ["The cat sat down."])
    report = json.loads(searn("eval", "--task", "mt", "gold", "guess", "--json", *options).out)
    assert report["precision_1"] == pytest.approx(100 * precision)


def test_the_scoring_options_hold_for_a_model_too(searn, model):
    gold = sides("test", [(source, target.upper()) for source, target in TEST])
    assert searn("eval", "--model", model, gold, "--min", "bleu=50").status == 1
    done = searn("eval", "--model", model, gold, "--min", "bleu=99", "--lowercase", "--tokenizer", "none")
    assert done.status == 0
    assert "case:lower|tokenizer:none" in done.out
