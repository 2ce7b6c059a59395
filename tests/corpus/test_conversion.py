import random

import pytest
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from medner_spacy.corpus.conversion import convert
from medner_spacy.corpus.docs import patient_of, to_doc, write_docbin
from medner_spacy.corpus.records import Annotated, Place
from medner_spacy.corpus.splitting import PARTS, split
from medner_spacy.schema.gold import marked_labels
from medner_spacy.util.errors import MednerError
from tests.corpus import writers
from tests.corpus.writers import converted, docs_in, random_corpus, save, spans_in, written

NOTES = [("左膝肿胀", [(0, 2, "部位"), (2, 4, "症状")]), ("头痛", [(0, 2, "症状")])]
FILES = written(writers.doccano, NOTES)


def test_the_docbin_holds_what_spacy_would_write(tmp_path):
    texts = [Annotated(Place(""), *record) for record in [("", []), *random_corpus(0), ("\0", [])]]
    texts[1].unknown, texts[1].marked, texts[1].patient = [(0, 99)], frozenset({"DRUG"}), "7"
    write_docbin(texts, tmp_path / "a.spacy")
    ours = DocBin().from_disk(tmp_path / "a.spacy")
    stock = DocBin(["ENT_IOB", "ENT_TYPE"], docs=[to_doc(text, Vocab()) for text in texts])
    assert ours.span_groups == stock.span_groups
    assert [doc.to_bytes() for doc in ours.get_docs(Vocab())] == [
        doc.to_bytes() for doc in stock.get_docs(Vocab())
    ]
    assert spans_in(tmp_path / "a.spacy") == [(text.text, text.entities) for text in texts]


def test_converting_again_gives_the_same_bytes_even_beside_the_input(tmp_path):
    output = save(tmp_path, FILES) / "out.spacy"
    convert([tmp_path], output)
    before = output.read_bytes()
    convert([tmp_path], output)
    assert output.read_bytes() == before


@pytest.mark.parametrize("source", ["train.spacy", "."])
def test_an_input_is_never_overwritten(source, tmp_path):
    folder = tmp_path / "out"
    files = written(writers.cmeee, random_corpus(0, size=9))
    convert([save(tmp_path / "in", files)], folder / "train.spacy")
    with pytest.raises(MednerError, match="one of the inputs"):
        convert([folder / source], folder, split="80/10/10")
    assert [(path.name, len(docs_in(path))) for path in folder.iterdir()] == [("train.spacy", 9)]


@pytest.mark.parametrize(
    ("option", "labels"),
    [
        ("", ["部位", "症状"]),
        ("部位=BODY， 症状 = SIGN,药=DRUG,", ["BODY", "SIGN"]),
        ("部位=症状,症状=部位", ["症状", "部位"]),
        ("部位=", ["症状"]),
        ("map.json", ["BODY", "症状"]),
    ],
)
def test_label_map(option, labels, tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, {"map.json": '{"部位": "BODY"}'}, "gbk"))
    docs, _ = converted(tmp_path, FILES, label_map=option)
    assert [span.label_ for span in docs[0].ents] == labels


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("a.spacy", {"label_map": "missing.json"}, "neither a file"),
        ("a.spacy", {"label_map": "A=B,C"}, "expected OLD=NEW"),
        ("a.spacy", {"label_map": "A=B,A=C"}, "two new names"),
        ("a.json", {}, r"should name a \.spacy file"),
        ("a.spacy", {"split": "8/1/1"}, "should name a folder"),
        ("out", {"split": "80/20"}, "three shares"),
        ("out", {"split": "80/20/0"}, "three shares"),
        ("out", {"split": "8/1/1"}, "too small to split"),
    ],
)
def test_bad_options_write_nothing(output, options, message, tmp_path):
    with pytest.raises(MednerError, match=message):
        convert([save(tmp_path, FILES)], tmp_path / output, **options)
    assert [path.name for path in tmp_path.iterdir()] == list(FILES)


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("", [None, None]),
        ("auto", [{"BODY", "症状"}, {"症状"}]),
        ("部位,舌象", [{"BODY", "舌象"}] * 2),
    ],
)
def test_marks(marks, expected, tmp_path):
    folders = [save(tmp_path / str(n), written(writers.yidu, [NOTES[n]])) for n in range(2)]
    convert(folders, tmp_path / "a.spacy", marks=marks, label_map="部位=BODY")
    assert [marked_labels(doc) for doc in docs_in(tmp_path / "a.spacy")] == expected


@pytest.mark.parametrize("size", [3, 5, 12, 400])
def test_no_text_and_no_patient_is_on_two_sides(size):
    for seed in range(15):
        rng = random.Random(seed)
        texts = [Annotated(Place(""), f"记录{n}", []) for n in range(3)]
        for _ in range(size - 3):
            text = f"病历{rng.choice(['', ' '])}{rng.randrange(4 * size)}"
            texts.append(Annotated(Place(""), text, [], patient=str(rng.randrange(size))))
        parts = split(texts, [0.8, 0.1, 0.1], seed)
        assert all(parts.values())
        assert sorted(id(text) for part in parts.values() for text in part) == sorted(
            map(id, texts)
        )
        keys = [
            {key for text in part for key in (text.text.replace(" ", ""), text.patient) if key}
            for part in parts.values()
        ]
        assert sum(map(len, keys)) == len(set().union(*keys))
        assert size < 400 or [len(part) for part in parts.values()] == [320, 40, 40]


def test_the_seed_fixes_a_split_and_patients_survive_a_docbin(tmp_path):
    files = {}
    for n in range(20):
        for section in ("病史特点", "出院情况"):
            files[f"{section}/{section}-{n}.txtoriginal.txt"] = f"头痛{section}{n}"
            files[f"{section}/{section}-{n}.txt"] = "头痛 0 1 S"
    convert([save(tmp_path / "in", files)], tmp_path / "all.spacy")

    def patients(source, seed):
        convert([tmp_path / source], tmp_path / "out", split="80/10/10", seed=seed)
        return [[patient_of(d) for d in docs_in(tmp_path / "out" / f"{p}.spacy")] for p in PARTS]

    first = patients("in", 1)
    assert [(len(part), len(set(part))) for part in first] == [(32, 16), (4, 2), (4, 2)]
    assert first == patients("all.spacy", 1) != patients("in", 2)
