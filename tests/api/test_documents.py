"""Train on documents, decode them, and score them by their offsets."""

import json
import random

import pytest

import searncli
from searncli import SearnError

PEOPLE = ["Ada King", "Bo", "Dr. J. Lind", "Zoe\u0301 Ng", "Omar"]
PLACES = ["Lisbon", "Porto", "St. Louis", "Kiel"]
FRAMES = [
    "😀 {PER}  left {LOC}.",
    "The {LOC}-based firm hired {PER}!",
    "Nobody came.",
    "({PER}'s trip to {LOC})",
]


def document(frames, fillers, chance, between=" "):
    """Fill in each frame, and note where its names land."""
    text, spans = "", []
    for frame in frames:
        for part in frame.replace("}", "{").split("{"):
            filler = chance.choice(fillers[part]) if part in fillers else part
            if part in fillers:
                spans.append([len(text), len(text) + len(filler), part])
            text += filler
        text += between
    return {"text": text, "label": spans}


def corpus(count, seed, frames=FRAMES, fillers=None, between=" "):
    chance, fillers = random.Random(seed), fillers or {"PER": PEOPLE, "LOC": PLACES}
    return [
        {"id": f"d{n}", **document(chance.choices(frames, k=3), fillers, chance, between)}
        for n in range(count)
    ]


def saved(path, objects):
    path.write_text("".join(json.dumps(each) + "\n" for each in objects), encoding="utf-8")
    return path


def trained(folder, objects, **settings):
    path = saved(folder / "train.jsonl", objects)
    searncli.train("ner", path, model=folder / "model", settings={"searn.iterations": 1, **settings}, jobs=1)
    return searncli.load(folder / "model")


def decoded(model, folder, objects, **options):
    model.decode(saved(folder / "input.jsonl", objects), folder / "output.jsonl", jobs=1, **options)
    return list(map(json.loads, (folder / "output.jsonl").read_text(encoding="utf-8").split("\n")[:-1]))


def triples(output):
    return [[span["start"], span["end"], span["label"]] for span in output["spans"]]


def counts(report):
    return tuple(report.metrics[name] for name in ("gold", "predicted", "matched"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("documents"), corpus(60, 0))


def test_each_object_comes_back_with_its_keys_and_with_spans_in_its_own_text(model, tmp_path):
    given = [{**each, "meta": {"n": 10**30}} for each in corpus(8, 1, between="\r\n")]
    given[3:3] = [{"text": "", "label": []}, {"text": " \n", "label": []}]
    found = decoded(model, tmp_path, given)
    assert [{key: each[key] for key in each if key != "spans"} for each in found] == given
    assert list(map(triples, found)) == [each["label"] for each in given]
    assert all(
        each["text"][span["start"] : span["end"]] == span["text"] for each in found for span in each["spans"]
    )
    assert (
        searncli.evaluate(tmp_path / "input.jsonl", tmp_path / "output.jsonl", task="ner").metrics["f1"]
        == 100
    )


@pytest.mark.parametrize(
    ("frames", "names"),
    [
        (["{LOC}에서 만났다.", "우리는 {LOC}에서 왔다.", "그는 잔다."], ["서울", "부산", "대구", "인천"]),
        (["我们去{LOC}开会。", "{LOC}很大。", "他在家。"], ["北京", "上海", "哈尔滨"]),
        (["גרתי ב{LOC} שנה.", "הוא ישן."], ["חיפה", "עכו", "לוד"]),
    ],
    ids=["suffixes", "no spaces", "prefixes"],
)
def test_a_span_that_ends_inside_a_word_is_learned_and_found(tmp_path, frames, names):
    model = trained(tmp_path, corpus(40, 0, frames, {"LOC": names}))
    given = corpus(6, 1, frames, {"LOC": names})
    assert list(map(triples, decoded(model, tmp_path, given))) == [each["label"] for each in given]


def test_a_learned_ending_is_cut_from_a_new_word(tmp_path):
    model = trained(
        tmp_path, corpus(40, 0, ["우리는 {LOC}에서 왔다."], {"LOC": ["서울", "부산", "대구", "인천"]})
    )
    assert triples(decoded(model, tmp_path, [{"text": "우리는 광주에서 왔다."}])[0]) == [[4, 6, "LOC"]]


def test_a_line_break_ends_a_sentence_unless_spans_crossed_one_in_training(model, tmp_path):
    given = [{"text": "The Kiel-based firm hired Ada\nKing!"}]
    assert [26, 34, "PER"] not in triples(decoded(model, tmp_path, given)[0])
    wrapped = trained(tmp_path, corpus(60, 0, fillers={"PER": [*PEOPLE, "Ada\nKing"], "LOC": PLACES}))
    assert [26, 34, "PER"] in triples(decoded(wrapped, tmp_path, given)[0])


def test_spans_that_cannot_be_learned_are_counted_and_still_count_in_eval(tmp_path, caplog):
    odd = {"text": "Ada King left Porto.", "spans": [[0, 8, "PER"], [4, 13, "PER"], [14, 19, "LOC"]]}
    odd["spans"].append({"label": "PER", "start": 0, "end": 19, "parts": [[0, 3], [14, 19]]})
    model = trained(tmp_path, [*corpus(60, 0), odd])
    assert "1 span(s) cross another" in caplog.text
    assert "1 span(s) are discontinuous" in caplog.text
    report = searncli.evaluate(saved(tmp_path / "gold.jsonl", [odd]), model, errors=True)
    assert counts(report) == (4, 2, 2)
    assert (report.labels["PER"]["gold"], sum(each.count for each in report.errors)) == (3, 2)


def test_the_sides_need_not_share_tokens_sentences_blanks_or_order(tmp_path):
    first = {
        "text": "The Lisbon-based  Banco\u0301 grew. Bo left.",
        "label": [[4, 10, "LOC"], [4, 24, "ORG"], [31, 33, "PER"]],
    }
    gold = saved(tmp_path / "gold.jsonl", [first, {"text": "Al", "label": [[0, 2, "PER"]]}])
    (columns := tmp_path / "columns.txt").write_text(
        "The\tO\nLisbon-based\tB-ORG\nBancó\tI-ORG\ngrew.\tO\n\nBo\tB-PER\nleft\tO\n.\tO\nAl\tB-LOC\n",
        encoding="utf-8",
    )
    assert counts(searncli.evaluate(gold, columns, task="ner")) == (4, 3, 2)
    assert counts(searncli.evaluate(columns, gold, task="ner")) == (3, 4, 2)
    reordered = saved(tmp_path / "other.jsonl", [{"text": "Al", "label": []}, first])
    report = searncli.evaluate(gold, reordered, task="ner", baseline=columns, report=tmp_path / "page.html")
    assert counts(report) == (4, 3, 3)
    assert report.baseline.score == pytest.approx(100 * 4 / 7)


def test_another_text_is_an_error_that_names_both_places(tmp_path):
    gold = saved(tmp_path / "gold.jsonl", [{"text": "a b", "label": []}, {"text": "c d", "label": []}])
    other = saved(tmp_path / "other.jsonl", [{"text": "a b", "label": []}, {"text": "c x", "label": []}])
    with pytest.raises(SearnError, match=r"other.jsonl:2: .*'c x'.*gold.jsonl:2: .*'c d'"):
        searncli.evaluate(gold, other, task="ner")


def test_rejected_examples_are_decoded_and_not_scored(model, tmp_path):
    given = [*corpus(2, 1), {"text": "Bo left Kiel.", "spans": [[3, 7, "PER"]], "answer": "reject"}]
    assert len(decoded(model, tmp_path, given)) == 3
    assert (
        searncli.evaluate(tmp_path / "input.jsonl", tmp_path / "output.jsonl", task="ner").metrics["f1"]
        == 100
    )


def test_a_model_remembers_the_keys_and_the_class_names_of_its_data(tmp_path):
    objects = [{"w": ["Bo", "left", "Kiel"], "y": [1, 0, 2]}] * 12
    model = trained(
        tmp_path, objects, **{"data.keys": {"tokens": "w", "labels": "y"}, "data.labels": "O,B-PER,B-LOC"}
    )
    (found,) = decoded(model, tmp_path, objects[:1])
    assert (found["text"], found["labels"], triples(found)) == (
        "Bo left Kiel",
        ["B-PER", "O", "B-LOC"],
        [[0, 2, "PER"], [8, 12, "LOC"]],
    )
    assert searncli.evaluate(tmp_path / "input.jsonl", model).metrics["f1"] == 100


def test_given_spans_are_kept_and_others_are_added(model, tmp_path):
    (found,) = decoded(
        model, tmp_path, [{"text": "Ada King left Porto.", "label": [[0, 3, "LOC"]]}], keep_labels=True
    )
    assert triples(found) == [[0, 3, "LOC"], [14, 19, "LOC"]]


def test_confidences_and_n_best_lists_stay_within_one_object(model, tmp_path):
    (found,) = decoded(model, tmp_path, [{"text": "Omar left Kiel.\nNobody came."}], nbest=2, confidence=True)
    assert triples(found) == [[0, 4, "PER"], [10, 14, "LOC"]]
    assert all(0.5 < span["confidence"] <= 1 for span in found["spans"])
    assert [(each["tokens"][0], each["rank"]) for each in found["sentences"]] == [
        ("Omar", 1),
        ("Omar", 2),
        ("Nobody", 1),
        ("Nobody", 2),
    ]


def test_a_tagger_gives_each_documents_sentences_and_those_read_back(tagger, tmp_path):
    (found,) = decoded(tagger, tmp_path, [{"id": 4, "text": "The dog ran.\nIt slept."}])
    assert [each["offsets"][0] for each in found["sentences"]] == [[0, 3], [13, 15]]
    assert searncli.evaluate(tmp_path / "output.jsonl", tagger).metrics["accuracy"] == 100


def test_a_folder_of_texts_becomes_a_folder_of_pairs(model, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    (texts / "a.txt").write_bytes(b"Nobody came.\r\nOmar left Kiel.\r\n")
    (texts / "more").mkdir()
    (texts / "more/b.txt").write_bytes(b"")
    model.decode(texts, tmp_path / "out", output_format="brat", jobs=1)
    assert (tmp_path / "out/a.txt").read_bytes() == (texts / "a.txt").read_bytes()
    assert (tmp_path / "out/a.ann").read_text() == "T1\tPER 14 18\tOmar\nT2\tLOC 24 28\tKiel\n"
    assert (tmp_path / "out/more/b.ann").read_text() == ""
    with pytest.raises(SearnError, match="overlaps an input"):
        model.decode(tmp_path / "out", tmp_path / "out", output_format="brat")


def test_brat_keeps_the_relations_of_spans_that_are_found_again(model, tmp_path, caplog):
    (tmp_path / "a.txt").write_text("Omar left Kiel.")
    kept = "T7\tPER 0 4\tOmar\nT2\tLOC 10 14\tKiel\nR1\tFrom Arg1:T7 Arg2:T2\n"
    (tmp_path / "a.ann").write_text(f"{kept}T3\tMove 5 9\tleft\nE1\tMove:T3\nA1\tNegated E1\n")
    model.decode(tmp_path / "a.ann", tmp_path / "out", output_format="brat", jobs=1)
    assert (tmp_path / "out/a.ann").read_text() == kept
    assert "left out 2 relation(s) or note(s)" in caplog.text


def test_an_id_names_no_file_outside_the_folder_and_none_twice(model, tmp_path):
    path = saved(tmp_path / "input.jsonl", [{"id": name, "text": "Bo"} for name in ("../x", "/y", "a", "A")])
    model.decode(path, tmp_path / "out", output_format="brat", jobs=1)
    found = sorted(each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("*.ann"))
    assert found == ["out/A-2.ann", "out/_./x.ann", "out/_/y.ann", "out/a.ann"]


def test_sentences_name_their_document_and_are_numbered_across_files(tagger, tmp_path):
    (tmp_path / "a.txt").write_text("the dog\n")
    (tmp_path / "b.conllu").write_text("# newdoc id = tale\n# sent_id = s9\n1\tit" + "\t_" * 8 + "\n")
    tagger.decode(
        [tmp_path / "a.txt", tmp_path / "b.conllu"], tmp_path / "out", output_format="jsonl", jobs=1
    )
    found = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert [(each["id"], each["doc_id"], each["sent_id"]) for each in found] == [
        (1, str(tmp_path / "a.txt"), "1"),
        (2, "tale", "s9"),
    ]


def test_spans_are_no_data_for_a_tagger(tmp_path):
    with pytest.raises(SearnError, match="no spans or labels for the task"):
        searncli.train("pos", saved(tmp_path / "train.jsonl", corpus(3, 0)), save=False)
