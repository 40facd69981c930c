from searncli.data import Corpus
from searncli.tasks.tagging.dictionary import Dictionaries


def corpus_of(pairs):
    return Corpus.of(form=[[word] for word, _ in pairs], upos=[[label] for _, label in pairs])


def look_up(train, name, words):
    dictionaries = Dictionaries(Dictionaries.prepare(train, train.column("upos")))
    return dictionaries.look_up(Corpus.of(form=[words]))[name].strings()


def test_an_entry_lists_a_words_labels_with_the_commonest_first():
    train = corpus_of([("run", "N"), ("run", "V"), ("Run", "V"), ("dog", "N")])
    assert look_up(train, "seen", ["RUN", "dog", "cat"]) == ["<V> <N>", "<N>", "?"]
    assert look_up(train, "seen_exact", ["Run", "RUN"]) == ["<V>", "?"]


def test_a_first_words_capital_is_no_evidence_of_its_case():
    train = Corpus.of(form=[["The", "Hague"], ["Dogs", "the"]], upos=[["D", "N"], ["N", "D"]])
    assert look_up(train, "seen_case", ["the", "hague", "dogs"]) == ["<lower>", "<title>", "?"]


def test_a_training_sentence_gets_no_entry_from_itself():
    train = Corpus.of(form=[["the", "once" + "x" * n] for n in range(40)], upos=[["D", "N"]] * 40)
    assert Dictionaries.held_out(train, train.column("upos"))["seen"].strings() == ["<D>", "?"] * 40


def test_changing_a_sentences_label_leaves_its_own_entry_unchanged():
    for label in "NV":
        train = corpus_of([("run", label), *[("run", "N")] * 9])
        assert Dictionaries.held_out(train, train.column("upos"))["seen"].strings()[0] == "<N>"
