"""Documents with offsets, as the annotation tools export them."""

import json

import pytest
from blocks import task_of

from searncli import SearnError
from searncli.data import SourceSpan
from searncli.io.formats.reading import Reading, read_labelled
from searncli.io.streams import inputs

TEXT = "😀 Zoe\u0301 left\r\nNew  York."
SPANS = [SourceSpan(2, 6, "PER"), SourceSpan(13, 22, "LOC")]
TRIPLES = [list(span[:3]) for span in SPANS]
OBJECTS = [
    {"start": start, "end": end, "label": label, "text": TEXT[start:end]} for start, end, label in TRIPLES
]
VALUES = [
    {"start": each["start"], "end": each["end"], "text": each["text"], "labels": [each["label"]]}
    for each in OBJECTS
]
RESULTS = [{"type": "labels", "value": value} for value in VALUES] + [{"type": "relation", "from_id": "a"}]
EXPORTS = {
    "doccano": {"id": 7, "text": TEXT, "label": TRIPLES, "Comments": []},
    "doccano before 1.6": {"data": TEXT, "label": TRIPLES},
    "doccano with relations": {
        "text": TEXT,
        "entities": [
            {"id": 1, "label": label, "start_offset": start, "end_offset": end}
            for start, end, label in TRIPLES
        ],
        "relations": [],
    },
    "Prodigy": {"text": TEXT, "tokens": [{"text": "😀", "id": 0}], "spans": OBJECTS, "answer": "accept"},
    "Label Studio": {
        "data": {"article": TEXT},
        "annotations": [{"was_cancelled": True, "result": []}, {"was_cancelled": False, "result": RESULTS}],
    },
    "Label Studio's JSON-MIN": {"text": TEXT, "label": VALUES, "annotator": 1},
    "spaCy's pairs": [TEXT, {"entities": TRIPLES}],
    "spaCy's to_json": {"text": TEXT, "ents": OBJECTS, "spans": {}},
    "spaces at the edges": {"text": TEXT, "label": [[1, 7, "PER"], [11, 22, "LOC"], [13, 22, "LOC"]]},
    "from a data frame": {"text": TEXT, "spans": [[2.0, 6.0, "PER"], [13.0, 22.0, "LOC"]]},
}
SAVED = {
    "lines": lambda values: "".join(json.dumps(each) + "\n" for each in values),
    "Windows": lambda values: (
        "\ufeff" + "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in values)
    ),
    "an array": json.dumps,
    "an indented array": lambda values: json.dumps(values, indent=2, ensure_ascii=False).encode("utf-16"),
}


def read(path, **options):
    return read_labelled([str(path)], Reading(**options), layers=task_of("ner")).documents


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("tool", EXPORTS)
def test_each_tools_export_gives_the_same_spans(write, tool, saved):
    documents = read(write(SAVED[saved]([EXPORTS[tool]] * 2)))
    assert [(each.text, each.spans) for each in documents] == [(TEXT, SPANS)] * 2


@pytest.mark.parametrize("saved", SAVED)
def test_json_reads_the_same_in_small_batches(write, monkeypatch, saved):
    monkeypatch.setattr(inputs, "BATCH_BYTES", 7)
    documents = read(write(SAVED[saved](list(EXPORTS.values()))), format="jsonl")
    assert [each.spans for each in documents] == [SPANS] * len(EXPORTS)


def test_other_keys_are_named_by_the_user(write):
    path = write(lines({"body": TEXT, "marks": [{"from": 2, "to": 6, "kind": "PER"}]}))
    with pytest.raises(SearnError, match=r"txt:1: .*only body, marks.*data.keys.text"):
        read(path)
    with pytest.raises(SearnError, match=r"data.keys.spans"):
        read(path, keys={"text": "body"})
    keys = {"text": "body", "spans": "marks", "start": "from", "end": "to", "label": "kind"}
    assert read(path, keys=keys)[0].spans == SPANS[:1]


def test_a_text_with_no_list_is_set_aside_like_a_rejected_one(write):
    rejected = [
        {"text": "No", "spans": [], "answer": "reject"},
        {"data": {"text": "Unseen"}, "annotations": []},
    ]
    documents = read(write(lines(EXPORTS["doccano"], {"text": "Nothing"}, *rejected)))
    assert [(each.spans, each.rejected) for each in documents[1:]] == [([], True)] * 3


def test_tokens_take_the_list_that_the_task_names_and_numbers_take_their_names(write):
    path = write(
        lines({"tokens": ["Al", "ran"], "pos_tags": [22, 38], "chunk_tags": [1, 0], "ner_tags": [1, 2]})
    )
    named = read_labelled([path], Reading(labels=("O", "B-PER", "I-PER")), layers=task_of("ner"))
    assert named.sentences("label") == [["B-PER", "I-PER"]]
    assert read_labelled([path], Reading(), layers=task_of("upos")).sentences("label") == [["22", "38"]]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"text": "ab", "label": [[0, 3, "X"]]}', "not within the text"),
        ('{"text": "e ab c", "spans": [{"start": 0, "end": 1, "label": "X", "text": "ab"}]}', "data.offsets"),
        ('{"text": "ab", "label": [[0, 1]]}', "is not a span"),
        ('{"text": "ab", "label": [[0, 1, "a\\tb"]]}', "cannot be a label"),
        ('{"text": "ab", "label": []', "not valid JSON"),
        ("{'text': 'ab'}", "not valid JSON"),
        ("7", "not a JSON object"),
        ('{"tokens": ["a", "b"], "ner_tags": ["O"]}', "2 tokens"),
    ],
)
def test_a_fault_is_an_error_at_its_line(write, second, cause):
    with pytest.raises(SearnError, match=f"txt:2: .*{cause}"):
        read(write(f'{{"text": "a", "label": []}}\n{second}\n{{"text": "a", "label": []}}\n'))


def test_an_array_that_breaks_off_is_an_error(write):
    with pytest.raises(SearnError, match="ends inside its array"):
        read(write('[{"text": "a", "label": []},\n'))


ANNOTATIONS = (
    "T1\tPER 0 2\tAl\nR1\tIn Arg1:T1 Arg2:T2\n"
    "T2\tLOC 8 11;12 16\tNew York\n#1\tAnnotatorNotes T1\thm\nT3\tX 0 2;17 20\tAl now\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["clean", "saved again on Windows", "UTF-16"],
)
def test_brat_gives_the_same_spans_however_it_was_saved(write, tmp_path, saved):
    write(saved("Al left\nNew\nYork now\n"), "a.txt")
    path = write(saved(ANNOTATIONS), "a.ann")
    for (document,) in read(path), read(tmp_path):
        covered = [
            (span.label, [document.text[a:b].split() for a, b in span.extents]) for span in document.spans
        ]
        assert covered == [("PER", [["Al"]]), ("LOC", [["New", "York"]]), ("X", [["Al"], ["now"]])]


def test_a_brat_folder_with_faults_names_them(write, tmp_path, caplog):
    with pytest.raises(SearnError, match="a folder with nothing to read"):
        read(tmp_path)
    write("T1\tPER 0 2\tAl\n", "a.ann")
    with pytest.raises(SearnError, match=r"no a.txt beside it"):
        read(tmp_path)
    write("Bo left", "a.txt")
    with pytest.raises(SearnError, match=r"a.ann:1: .*'Bo', but the span says Al"):
        read(tmp_path)
    write("Al left", "a.txt"), write("Not yet annotated", "b.txt"), write("None", "c.txt"), write("", "c.ann")
    assert [(each.id, len(each.spans)) for each in read(tmp_path) if not each.rejected] == [
        ("a", 1),
        ("c", 0),
    ]
    assert "left out 1 of 3 texts" in caplog.text


def test_spans_that_are_not_read_are_named_in_a_gold_and_not_in_a_prediction(write, caplog):
    path = write(lines({"text": "Al left", "mine": [[0, 2, "PER"]], "spans": []}))
    read_labelled([path], Reading(), layers=task_of("ner"), predicted=True)
    assert not caplog.text
    read(path)
    assert "data.keys.spans=mine" in caplog.text


def test_a_task_that_label_studio_has_only_imported_is_set_aside(write):
    assert [
        each.rejected for each in read(write(lines(EXPORTS["Label Studio"], {"data": {"text": "Bo"}})))
    ] == [False, True]


def test_a_spans_text_may_run_on_over_a_line_that_looks_like_a_note(write):
    write("University of\nNew York", "a.txt")
    assert read(write("T1\tORG 0 22\tUniversity of\nNew York\n", "a.ann"))[0].spans == [
        SourceSpan(0, 22, "ORG")
    ]


def test_json_under_a_fence_is_refused_and_is_not_decoded_as_text(documents):
    with pytest.raises(SearnError, match="txt:1: this is not valid JSON"):
        documents('```json\n{"text": "a"}\n```\n')
