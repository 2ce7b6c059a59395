"""Guessing at saved pipelines, as someone with the files would. Every person here is made up."""

import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.strings import hash_string
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.layers import mentions as mention_learning
from medner_spacy.layers.characters import token_numbers
from medner_spacy.layers.terms import keys_of
from medner_spacy.pipelines.loading import layers_of
from medner_spacy.pipelines.privacy import without_seen_words
from medner_spacy.text.tokenizers import CharTokenizer
from medner_spacy.training.recipes import config_path
from medner_spacy.training.run import train_model
from medner_spacy.training.vectors import read_word2vec
from medner_spacy.util.errors import MednerError
from tests.support import READY_FOLDER, blank, example, gold_doc, parse, tiny_pipeline

STORED = Path(__file__).parent / "stored" / "format-1"
WARD = "三病区"
SYMPTOMS = ["头痛", "咳嗽", "发热", "恶心", "乏力", "心口堵得慌"]
NEW_SYMPTOM = SYMPTOMS[-1]
# Neither these nicknames nor their label say that they are people.
NICKNAMES = ["囡囡妹", "铁蛋儿", "二狗娃", "翠喜嫂"]


def people(seed, count=48):
    rng = random.Random(seed)
    return [
        {
            "手机号": f"139{rng.randrange(10**8):08}",
            "HOSPITAL_NO": f"ZY{rng.randrange(10**6):06}",
            "家属": rng.choice("王李张刘陈杨赵周")
            + "".join(rng.sample("秀芳伟娜敏静强磊军洋勇艳杰娟", 2)),
            "x7": rng.choice(NICKNAMES),
        }
        for _ in range(count)
    ]


PEOPLE = people(0)
LABELLED = {value for person in PEOPLE for value in person.values()}
MISLABELLED = ["孙玉兰", "13800002222", "2021年3月5日", "朝阳区幸福路8号", "ZHANG Wei"]
UNLABELLED = ["周晓燕", "13700001111"]
NOTES = [
    "，".join(f"记[{value}|{label}]" for label, value in person.items())
    + f"。诉[{SYMPTOMS[number % len(SYMPTOMS)]}|主要问题]三天。"
    for number, person in enumerate(PEOPLE)
] + [
    *(
        f"有[{value}|DISEASE]，[{name}|DISEASE]"
        for value, name in zip(MISLABELLED, ["肺炎", "胃炎", "哮喘", "痛风", "肝癌"], strict=True)
    ),
    f"有[{NICKNAMES[0]}胃炎|DISEASE]，[糖尿病|DISEASE]，[冠心病|DISEASE]",
    f"由{UNLABELLED[0]}陪同，电话{UNLABELLED[1]}。",
]
SECRETS = {*LABELLED, *MISLABELLED, *UNLABELLED, f"{NICKNAMES[0]}胃炎"}


def medner(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def packaged(model, folder, *options):
    medner("package", model, "-o", folder / "wheels", *options)
    with zipfile.ZipFile(next((folder / "wheels").glob("zh_*"))) as wheel:
        wheel.extractall(folder / "unpacked")
    return next((folder / "unpacked").rglob("config.cfg")).parent


def term_hash(guess):
    tokens = token_numbers([CharTokenizer(Vocab())(guess)]).term_keys
    return keys_of(tokens, np.array([0]), np.array([len(guess)]))[0]


def confirmed(folder, guesses):
    """The guesses that a table of terms or words has, or that can be read in any file."""
    nlp, hits = spacy.load(folder), set()
    for layer in layers_of(nlp.get_pipe("ner_crf")):
        if "lexicon" in layer.attrs:
            hits |= {guess for guess in guesses if term_hash(guess) in layer.attrs["lexicon"].keys}
        if "keys" in layer.attrs:
            words = set(layer.attrs["keys"].tolist())
            hits |= {guess for guess in guesses if hash_string(guess.lower()) in words}
    for data in (path.read_bytes() for path in folder.rglob("*") if path.is_file()):
        hits |= {guess for guess in guesses if guess.encode() in data}
        hits |= {guess for guess in guesses if guess.encode("unicode_escape") in data}
    return hits


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("notes") / f"{WARD}.spacy"
    DocBin(docs=[gold_doc(Vocab(), *parse(note)) for note in NOTES * 2]).to_disk(path)
    return path


def trained(corpus, folder, steps=2, **options):
    overrides = {"training.max_steps": steps, **options.pop("overrides", {})}
    return train_model(corpus, corpus, folder, overrides=overrides, **options)


@pytest.mark.parametrize("kind", ["fine-tuned", "bilstm_crf", "bigru_crf_word", "bert_crf"])
def test_no_guess_is_confirmed_but_a_clinical_term_is_kept(kind, corpus, request, tmp_path):
    options = {"base": str(READY_FOLDER)} if kind == "fine-tuned" else {"config": kind}
    if kind == "bert_crf":
        checkpoint = request.getfixturevalue("checkpoints")["bert"]
        options["overrides"] = {"transformer.name": str(checkpoint)}
    best = trained(corpus, tmp_path, **options)
    kept = "心口" if kind == "bigru_crf_word" else NEW_SYMPTOM
    for folder in (best, tmp_path / "model-last", packaged(best, tmp_path)):
        assert confirmed(folder, {*SECRETS, WARD, str(READY_FOLDER), kept}) == {kept}


def test_a_config_without_the_callback_is_cleaned_too(corpus, tmp_path):
    config = spacy.util.load_config(config_path("bigru_crf_word"))
    del config["training"]["before_to_disk"]
    config.to_disk(tmp_path / "own.cfg", interpolate=False)
    trained(corpus, tmp_path, config=str(tmp_path / "own.cfg"))
    assert not confirmed(tmp_path / "model-last", {*SECRETS, WARD})


@pytest.fixture(scope="module")
def older(corpus, tmp_path_factory):
    """A pipeline that has kept every mention, and has no mark of screening."""
    folder = tmp_path_factory.mktemp("older")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            mention_learning, "private_spans", lambda texts: [[False] * len(t.spans) for t in texts]
        )
        nlp = spacy.load(trained(corpus, folder))
    for layer in layers_of(nlp.get_pipe("ner_crf")):
        layer.attrs.pop("screened", None)
    nlp.config["paths"]["train"] = str(corpus)
    nlp.to_disk(folder / "older")
    assert confirmed(folder / "older", {*LABELLED, WARD}) == {*LABELLED, WARD}
    return folder / "older"


@pytest.mark.parametrize("way", ["package", "dictionary", "train"])
def test_what_is_made_from_an_older_pipeline_is_stripped(way, older, tmp_path):
    if way == "package":
        folder = packaged(older, tmp_path)
    elif way == "dictionary":
        (tmp_path / "terms.csv").write_text("头晕,SYMPTOM", "utf-8")
        medner("dictionary", older, tmp_path / "terms.csv", "-o", folder := tmp_path / "copy")
    else:
        DocBin(docs=[gold_doc(Vocab(), *parse("[头晕|主要问题]"))]).to_disk(tmp_path / "new.spacy")
        folder = trained(tmp_path / "new.spacy", tmp_path, base=str(older))
    assert confirmed(folder, {*LABELLED, WARD, NEW_SYMPTOM}) == {NEW_SYMPTOM}


def test_an_older_word_table_keeps_only_public_words(tmp_path):
    words = ["头痛", "今天", "周晓燕", "13700001111"]
    embed = {"@architectures": "medner.PretrainedEmbed.v1"}
    embed["vectors"] = {"@misc": "medner.Word2Vec.v1", "path": str(tmp_path / f"{WARD}.txt")}
    rows = [f"{word} {number} 1\n" for number, word in enumerate(words)]
    (tmp_path / f"{WARD}.txt").write_text("".join(rows), "utf-8")
    nlp = tiny_pipeline(embed)
    pipe = nlp.get_pipe("ner_crf")
    pipe.learn_terms = lambda examples: None
    pipe.initialize(lambda: [example(nlp, "[头痛|SYM]")])
    nlp.to_disk(tmp_path / "older")
    assert confirmed(tmp_path / "older", {*words, WARD}) == {*words, WARD}
    assert confirmed(packaged(tmp_path / "older", tmp_path), {*words, WARD}) == {"头痛", "今天"}


def test_the_rows_of_ngrams_do_not_tell_seen_names_from_others(corpus, tmp_path):
    nlp = spacy.load(trained(corpus, tmp_path, steps=60, config="crf"))
    pipe = nlp.get_pipe("ner_crf")
    embed, inside = pipe.model.get_ref("tok2vec"), pipe.scheme.tags.index("I-家属")
    weights = pipe.model.layers[-2].get_param("W")
    towards_name = embed.get_param("E") @ (weights[inside] - weights.mean(axis=0))

    def evidence(names):
        """That of the trigram around each name's middle character."""
        rows = embed.attrs["find_rows"](embed, [nlp.make_doc(name) for name in names])
        return towards_name[rows[1::3, -1]]

    seen = sorted({person["家属"] for person in PEOPLE})
    others = sorted({person["家属"] for person in people(1, 200)} - set(seen))
    assert (evidence(seen)[:, None] > evidence(others)).mean() < 0.65
    assert [span.label_ for span in nlp(parse(NOTES[0])[0]).ents][:3] == list(PEOPLE[0])[:3]


def test_older_ngrams_of_an_identifying_label_are_refused(tmp_path):
    nlp = spacy.load(STORED / "bilstm")
    nlp.get_pipe("ner_crf").add_label("家属")
    nlp.to_disk(tmp_path / "older")
    with pytest.raises(MednerError, match="n-grams of 家属"):
        packaged(tmp_path / "older", tmp_path)


def test_static_vectors_and_vector_files_hold_no_identifier(tmp_path):
    nlp = blank()
    for word in ("头痛", "周围", *UNLABELLED):
        nlp.vocab.set_vector(word, np.ones(2, "f"))
    without_seen_words(nlp).to_disk(tmp_path / "model")
    assert set(spacy.load(tmp_path / "model").vocab.vectors) == set(
        map(hash_string, ["头痛", "周围"])
    )
    assert nlp.vocab.vectors.n_keys == 4
    (tmp_path / "raw.txt").write_text(f"头痛，{NOTES[-1]}\n" * 3, "utf-8")
    medner("vectors", tmp_path / "raw.txt", "--unit", "words", "-o", tmp_path / "words.txt")
    words = set(read_word2vec(tmp_path / "words.txt").index_to_key)
    assert words >= {"头痛", "陪同", "电话"}
    assert words.isdisjoint(UNLABELLED)


def with_terms(folder, kind, label, pattern):
    nlp = spacy.load(STORED / "bilstm")
    if kind == "dictionary":
        nlp.get_pipe("ner_crf").set_dictionary([(pattern, label)])
    else:
        nlp.add_pipe(kind).add_patterns([{"label": label, "pattern": pattern}])
    nlp.to_disk(folder / "model")
    return folder / "model"


@pytest.mark.parametrize(
    ("kind", "label", "pattern", "shown"),
    [
        ("dictionary", "陪护", "铁蛋儿", "铁蛋儿"),
        ("dictionary", "DRUG", "孙玉兰", "孙玉兰"),
        ("dictionary", "NAME", "杜仲", "杜仲"),
        ("entity_ruler", "家属", "孙玉兰", "孙玉兰"),
        ("entity_ruler", "x7", [{"orth": "铁"}, {"TEXT": "蛋"}], "铁蛋"),
        ("span_ruler", "TEL", [{"TEXT": {"IN": ["13700001111"]}}], "13700001111"),
        ("span_ruler", "TEL", [{"TEXT": {"REGEX": "^(孙玉兰|周晓燕)$"}}], "周晓燕"),
    ],
)
def test_readable_identifiers_are_refused(kind, label, pattern, shown, tmp_path):
    with pytest.raises(MednerError, match=f"{shown}.*--keep-identifiers"):
        packaged(with_terms(tmp_path, kind, label, pattern), tmp_path)
    assert not (tmp_path / "wheels").exists()


def test_readable_identifiers_are_kept_when_asked_for(tmp_path):
    model = with_terms(tmp_path, "dictionary", "陪护", "铁蛋儿")
    folder = packaged(model, tmp_path, "--keep-identifiers")
    assert [span.label_ for span in spacy.load(folder)("铁蛋儿").ents] == ["陪护"]


@pytest.mark.parametrize(
    ("kind", "label", "pattern"),
    [
        ("dictionary", "SYMPTOM", NEW_SYMPTOM),
        ("dictionary", "symptom:主诉", NEW_SYMPTOM),
        ("dictionary", "院内用语", "头痛"),
        ("entity_ruler", "手机号", [{"TEXT": {"REGEX": r"^1[3-9]\d{9}$"}}, {"IS_DIGIT": True}]),
    ],
)
def test_clinical_terms_and_mere_shapes_are_allowed(kind, label, pattern, tmp_path):
    folder = packaged(with_terms(tmp_path, kind, label, pattern), tmp_path)
    nlp = spacy.load(folder)
    terms = nlp.get_pipe("ner_crf").cfg["dictionary"] or nlp.get_pipe(kind).patterns
    assert len(terms) == 1
