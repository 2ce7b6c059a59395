"""CRFsuite, with the `crf` config's n-grams built in Python."""

from pathlib import Path

import pycrfsuite
import srsly
from spacy.util import load_config

from medner_spacy.chain.scheme import TagScheme
from medner_spacy.schema.gold import Entity
from medner_spacy.training.corpus_files import labels_in, read_texts
from medner_spacy.training.recipes import config_path

from . import Tagger
from .paths import entities_on, path_of

SETTINGS = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}
TEMPLATES = load_config(config_path("crf"))["components"]["ner_crf"]["model"]["tok2vec"][
    "templates"
]


def features(text: str) -> list[tuple[str, ...]]:
    padded = f"^^{text}$$"
    columns = [
        [f"{k}={padded[i + offsets[0] : i + offsets[-1] + 1]}" for i in range(2, len(text) + 2)]
        for k, offsets in enumerate(TEMPLATES)
    ]
    return list(zip(*columns, strict=True))


def train(data: Path, folder: Path, seed: int) -> None:
    texts = read_texts(data / "train.spacy")
    scheme = TagScheme(sorted(labels_in(texts)))
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for text, gold in texts:
        trainer.append(features(text), list(map(str, path_of(gold, scheme))))
    trainer.train(str(folder / "model"))
    srsly.write_json(folder / "labels.json", scheme.labels)


def load(folder: Path) -> Tagger:
    scheme = TagScheme(srsly.read_json(folder / "labels.json"))
    model = pycrfsuite.Tagger()
    model.open(str(folder / "model"))

    def entities(text: str) -> list[Entity]:
        return entities_on(list(map(int, model.tag(features(text)))), scheme)

    return lambda texts: list(map(entities, texts)).copy
