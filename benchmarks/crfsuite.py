"""CRFsuite with the `crf` config's features: python -m benchmarks.crfsuite DATA"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pycrfsuite
from spacy.util import load_config

from medner_spacy.annotation import Entity
from medner_spacy.evaluation.matching import strict_scores
from medner_spacy.scheme import TagScheme
from medner_spacy.training.corpus import read_texts
from medner_spacy.training.recipes import config_path
from medner_spacy.training.rehearsal import labels_in

from .timing import best_seconds, print_table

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train and test.spacy")
    data = parser.parse_args().data
    train, test = read_texts(data / "train.spacy"), read_texts(data / "test.spacy")
    scheme = TagScheme(sorted(labels_in(train)))
    started = time.perf_counter()
    trainer = pycrfsuite.Trainer(
        params={"c1": 0.05, "c2": 0.05, "max_iterations": 100}, verbose=False
    )
    for text, gold in train:
        path = np.zeros(len(text), int)
        for start, end, label in gold.flat:
            path[start:end] = scheme.states(end - start, label)
        trainer.append(features(text), list(map(str, path)))
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger.open(f"{folder}/model")
    training = time.perf_counter() - started

    def tag(text: str) -> list[Entity]:
        path = np.array(list(map(int, tagger.tag(features(text)))), int)
        spans = zip(
            *(column.tolist() for column in scheme.spans(path, np.array([0, len(path)]))),
            strict=True,
        )
        return [Entity(start, end, scheme.labels[label]) for start, end, label in spans]

    f1 = strict_scores((tag(text), gold) for text, gold in test)["ents_f"]
    (seconds,) = best_seconds(lambda: [tag(text) for text, _ in test], rounds=3)
    rate = sum(len(text) for text, _ in test) / seconds
    row = ["CRFsuite", f"{100 * f1:.1f}", f"{training:.0f} s", f"{rate:,.0f}"]
    print_table(["model", "F1", "training", "characters a second"], [row])


if __name__ == "__main__":
    main()
