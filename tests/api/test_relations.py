"""The task `rel` through the public interface."""

import csv
import json

import pytest
import spacy
from systems import labelled, train_briefly

import searncli

TEXT = "Alva Quill works for Norvale Bank in Oslo."
FACTS = [("Alva Quill", "works_for", "Norvale Bank"), ("Norvale Bank", "based_in", "Oslo")]


def facts(document):
    return [(each.head.text, each.label, each.tail.text) for each in document.relations]


def annotated(text, spans, relations=()):
    """Build an object from the words and the label of each span, which occur in this order."""
    found, place = [], 0
    for words, label in spans:
        start = text.index(words, place)
        found.append({"start": start, "end": start + len(words), "label": label})
        place = start + 1
    return {
        "text": text,
        "spans": found,
        "relations": [dict(zip(("head", "tail", "label"), x, strict=True)) for x in relations],
    }


def decoded(model, folder, *objects, **options):
    (folder / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in objects))
    model.decode(folder / "in.jsonl", folder / "out.jsonl", **options)
    return list(map(json.loads, (folder / "out.jsonl").read_text().splitlines()))


def test_a_document_has_its_relations_with_their_confidences(model_for):
    model = model_for("rel")
    document = model(f"The meeting was moved. {TEXT}", confidence=True)
    assert facts(document) == FACTS
    assert all(0.5 < each.confidence <= 1 for each in document.relations)
    assert [(each["head"], each["tail"]) for each in document.as_json()["relations"]] == [(0, 1), (1, 2)]
    assert [(row["head"], row["relation"], row["tail"]) for row in document.records()] == FACTS
    assert all(part in document._repr_html_() for part in ('class="arc forward', ">works_for<", ">based_in<"))
    del document.spans[0]
    assert [(each["head"], each["tail"]) for each in document.as_json()["relations"]] == [(0, 1)]


def test_a_persons_relations_stay_gold_beside_the_models(model_for, tmp_path):
    entities = [
        {"id": 7, "label": "PER", "start_offset": 0, "end_offset": 10},
        {"id": 8, "label": "ORG", "start_offset": 21, "end_offset": 33},
    ]
    gold = {"text": TEXT, "entities": entities, "relations": [{"from_id": 7, "to_id": 8, "type": "owns"}]}
    (once,) = decoded(model_for("rel"), tmp_path, gold)
    assert decoded(model_for("rel"), tmp_path, once) == [once]
    assert once["relations"] == gold["relations"]
    assert [each["label"] for each in once["predicted_relations"]] == ["works_for", "based_in"]
    assert searncli.evaluate([once], model_for("rel")).metrics["relations_f1"] == 0
    truth = model_for("rel")(TEXT)
    assert searncli.evaluate([truth], [once], task="rel").metrics["relations_f1"] == 100


@pytest.mark.parametrize("nbest", [None, 2])
def test_a_given_relation_is_kept_across_sentences(model_for, tmp_path, nbest):
    given = annotated("Alva slept. Norn paid.", [("Alva", "PER"), ("Norn", "ORG")], [(0, 1, "owns")])
    (found,) = decoded(model_for("rel"), tmp_path, given, keep_labels=True, nbest=nbest)
    assert all(given["relations"][0] in each["relations"] for each in [found, *found.get("sentences", ())])


def test_the_facts_of_a_text_file_have_its_offsets(model_for, tmp_path):
    (tmp_path / "in.txt").write_text(text := f"The meeting was moved.\n\nIt rained. {TEXT}\n")
    model_for("rel").decode(tmp_path / "in.txt", tmp_path / "facts.csv")
    rows = list(csv.DictReader((tmp_path / "facts.csv").read_text().splitlines()))
    found = [(text[int(x["head_start"]) : int(x["head_end"])], x["relation"], x["tail"]) for x in rows]
    assert found == FACTS


def test_a_pair_may_get_two_relations(model_for):
    found = facts(model_for("rel")("Greta Sorrel founded Tessaly Labs and still runs it."))
    assert [label for _, label, _ in found] == ["founded", "works_for"]


def test_the_scores_are_those_of_a_count_by_hand():
    spans = [("Ann", "PER"), ("Bob", "PER"), ("Norn", "ORG")]
    text = "Ann and Bob left Norn."
    gold = [annotated(text, spans, [(0, 1, "knows"), (0, 2, "left"), (1, 2, "left")])]
    # One is turned around, one has a span of the wrong type, and one is right.
    guess = [annotated(text, [spans[0], ("Bob", "ORG"), spans[2]], [(1, 2, "left"), (0, 2, "left")])]
    turned = [annotated(text, spans, [(1, 0, "knows"), (0, 2, "left")])]
    scores = searncli.evaluate(gold, guess, task="rel").metrics
    assert [scores[f"relations_{x}"] for x in ("precision", "recall", "f1")] == pytest.approx(
        [50, 100 / 3, 40]
    )
    assert scores["f1"] == pytest.approx(200 / 3)
    report = searncli.evaluate(gold, turned, task="rel", errors=True)
    assert report.metrics["relations_f1"] == pytest.approx(40)
    assert sorted((each.kind, each.gold or each.predicted) for each in report.errors) == [
        ("missed", "knows"),
        ("missed", "left"),
        ("spurious", "knows"),
    ]
    both_ways = searncli.evaluate(gold, turned, task="rel", settings={"eval.symmetric": "knows"})
    assert (both_ways.value("relations_f1"), both_ways.value("f1.knows")) == pytest.approx((80, 100))


def test_kept_spans_are_linked_as_they_are_and_kept_relations_stay(model_for, tmp_path):
    spans = [("Alva Quill", "PER"), ("Norvale Bank", "ORG"), ("Bank", "UNKNOWN")]
    given = annotated(TEXT, spans, [(1, 2, "holds")])
    kept, free, empty = decoded(
        model_for("rel"),
        tmp_path,
        given,
        {"text": TEXT},
        {"text": TEXT, "spans": []},
        keep_labels=True,
        confidence=True,
    )
    assert [(each["text"], each["label"]) for each in kept["spans"]] == spans
    assert [(each["label"], "confidence" in each) for each in kept["relations"]] == [
        ("works_for", True),
        ("holds", False),
    ]
    assert (len(free["spans"]), len(free["relations"]), empty["spans"]) == (3, 2, [])


def _letters():
    for person in "Ann", "Bob", "Eve", "Tom", "Ida", "Max":
        for firm in "Norn", "Acme", "Orva", "Tess":
            for verb, label in ("pays", "works_for"), ("sued", "owes"):
                text = f"{person} came in. It was late. {firm} {verb} well."
                yield annotated(text, [(person, "PER"), (firm, "ORG")], [(0, 1, label)])


def test_relations_cross_sentences_if_the_training_datas_do(tmp_path, in_one_process):
    searncli.train("rel", list(_letters()), model=tmp_path / "model", jobs=1)
    model = searncli.load(tmp_path / "model")
    assert model.inspect().config["scope"] == "text"
    assert facts(model("Eve came in. It was late. Norn sued well.")) == [("Eve", "owes", "Norn")]
    long = " ".join(each["text"] for each in _letters()) + " "
    greedy, beam = (model(20 * long, beam=width) for width in (1, 3))
    assert len(greedy.spans) == len(beam.spans) == 20 * 96
    assert len(beam.relations) >= 20 * 48


def test_relations_that_are_out_of_reach_are_counted(caplog, in_one_process):
    data = [
        *_letters(),
        annotated("Ann, Bob and Norn", [("Ann", "PER"), ("Bob", "PER"), ("Norn", "ORG")], [(0, 2, "owes")]),
    ]
    searncli.train("rel", data, settings={"reach": 1}, save=False, jobs=1)
    assert "1 of its 49 relations are out of reach" in caplog.text
    searncli.train("rel", data, settings={"scope": "sentence"}, save=False, jobs=1)
    assert "48 relation(s) have a span that is left out, or run over" in caplog.text


def test_data_with_no_relation_is_refused():
    with pytest.raises(searncli.SearnError, match="there is no relation to learn from"):
        searncli.train("rel", [each | {"relations": []} for each in _letters()], save=False, jobs=1)


def test_an_audit_finds_a_planted_mistake(in_one_process):
    data = list(map(json.loads, labelled("rel", "train").read_text().splitlines()))
    line = next(n for n, each in enumerate(data, 1) if " lives in " in each["text"])
    data[line - 1]["relations"] = []
    (first, *_) = searncli.audit("rel", data, folds=3, jobs=1).suspects
    assert (first.line, first.given, first.suggested) == (line, "O", "lives_in")


def test_a_teacher_passes_its_relations_on(model_for, tmp_path, in_one_process):
    texts = [json.loads(line)["text"] for line in labelled("rel", "train").read_text().splitlines()]
    (pool := tmp_path / "pool.txt").write_text("\n".join(texts))
    student = searncli.train("rel", teacher=model_for("rel").path, unlabelled=pool, save=False, jobs=1)
    assert facts(student(TEXT)) == FACTS


def test_a_context_layer_serves_both_stages(tmp_path, in_one_process):
    settings = {
        "learner": "network",
        "network.context_layers": 1,
        "network.context_units": 24,
        "searn.iterations": 1,
    }
    train_briefly(
        "rel", "searn", tmp_path / "model", settings | {"network.epochs": 12}, data=labelled("rel", "train")
    )
    assert (
        searncli.evaluate(labelled("rel", "test"), searncli.load(tmp_path / "model")).value("relations_f1")
        > 80
    )


def test_spacy_gets_relations_that_count_its_span_group(model_for):
    nlp = spacy.blank("en")
    nlp.add_pipe("searn", config={"model": model_for("rel").path})
    doc = nlp(TEXT)
    assert [
        (doc[slice(*x["head"][:2])].text, x["label"], doc[slice(*x["tail"][:2])].text)
        for x in doc.user_data["relations"]
    ] == FACTS


def test_a_kept_span_of_an_unknown_type_gets_a_warning(model_for, tmp_path, caplog):
    known, unknown = ([("Alva", person), ("Norn", "ORG")] for person in ("PER", "Peop"))
    decoded(model_for("rel"), tmp_path, annotated("Alva works for Norn.", known), keep_labels=True)
    assert "no type" not in caplog.text
    decoded(model_for("rel"), tmp_path, annotated("Alva works for Norn.", unknown), keep_labels=True)
    assert "the model has no type Peop, so it links no such span" in caplog.text
