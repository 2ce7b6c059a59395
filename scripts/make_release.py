"""Rebuild the ready-trained model from its open sources: python -m scripts.make_release

Two teachers are trained: one on our own texts, and one on cMedQANER. The first fills in the labels
that each public corpus leaves out. Both tag the raw forum text, where the second decides the labels
that it knows. A student learns from all of that, and is finished twice on the labelled texts
alone. The model is the mean of the two.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from medner_spacy.factories import crf_pipes
from medner_spacy.files import staged
from medner_spacy.loading import load_pipeline
from medner_spacy.privacy import without_seen_words
from medner_spacy.training.calibration import calibrate
from medner_spacy.training.corpus_files import GoldText, sample_texts
from medner_spacy.training.recipes import READY_TRAINED
from medner_spacy.training.run import train_on_texts
from medner_spacy.training.teaching import completed, labels_known, load_teacher, unannotated

from .open_data import ROOT, raw_texts, with_our_labels
from .release_data import own_texts, repaired, with_lost_characters

FORUM_LABELS = frozenset(["DISEASE", "SYMPTOM", "DRUG", "TEST", "TREATMENT", "BODY"])
GOLD_COPIES = 3
STUDENT = {"training.max_steps": 12_000}
FINISH = {"initialize.after_init.epochs": 7, "training.optimizer.learn_rate.rate": 0.004}
SEEDS = (1, 2)
META = {
    "name": "medner_crf",
    "version": "0.1.0",
    "description": "Chinese medical entities in hospital notes, patient posts and TCM case records",
    "license": "MIT. See the model card for its sources' terms.",
    READY_TRAINED: True,
}


def taught(raw: list[str], own: Language, forum: Language) -> list[GoldText]:
    texts = list(completed([own], list(map(unannotated, raw)), labels_known(own) - FORUM_LABELS))
    texts = list(completed([forum], texts, FORUM_LABELS))
    # cMedQANER misses many everyday complaints, so its teacher's silence is no evidence there.
    opened = [(text, replace(gold, marked=frozenset())) for text, gold in texts]
    for (_, gold), (_, more) in zip(
        texts, completed([own], opened, frozenset(["SYMPTOM"])), strict=True
    ):
        for start, end, _ in set(more.flat).difference(gold.flat):
            gold.unknown[start:end] = True
    return texts


class Corpora(NamedTuple):
    ours: list[GoldText]
    posts: list[GoldText]
    formulas: list[GoldText]
    notes: list[GoldText]
    posts_dev: list[GoldText]
    dev: list[GoldText]


def corpora(source: str, rng: random.Random) -> Corpora:
    names = "cmedqaner", "tcm_formulas", "cehrner"
    posts, formulas, notes = (with_our_labels(name, source) for name in names)
    train = [repaired(parts["train"]) for parts in (posts, formulas, notes)]
    dev = sample_texts("dev") + posts["dev"] + notes["dev"] + formulas["dev"]
    return Corpora(own_texts(rng), train[0], train[1], train[2], posts["dev"], dev)


def student(gold: Corpora, raw: list[str], folder: Path, rng: random.Random) -> Path:
    own = load_teacher(train_on_texts(gold.ours, sample_texts("dev"), folder / "own"))
    forum = load_teacher(train_on_texts(gold.posts, gold.posts_dev, folder / "forum"))
    public = list(completed([own], gold.posts + gold.formulas, labels_known(own)))
    notes = with_lost_characters(list(completed([own], gold.notes, labels_known(own))), rng)
    texts = (gold.ours + public + notes) * GOLD_COPIES + taught(raw, own, forum)
    return train_on_texts(texts, gold.dev, folder / "student", overrides=STUDENT)


def finished(base: Path, gold: Corpora, folder: Path, seed: int) -> Path:
    """The raw text is all from forums, and draws the student away from hospital notes."""
    notes = with_lost_characters(gold.notes, random.Random(1))
    texts = gold.ours + gold.posts * 2 + gold.formulas + notes * 3
    overrides = FINISH | {"training.seed": seed}
    return train_on_texts(texts, gold.dev, folder / str(seed), base=str(base), overrides=overrides)


def averaged(models: list[Path], dev: list[GoldText]) -> Language:
    """They must have the same base and training texts, and so the same lexicon."""
    pipelines = list(map(load_pipeline, models))
    pipes = [pipe for nlp in pipelines for pipe in crf_pipes(nlp)]
    for nodes in zip(*(pipe.model.walk() for pipe in pipes), strict=True):
        for name in nodes[0].param_names:
            nodes[0].set_param(name, np.mean([node.get_param(name) for node in nodes], axis=0))
    calibrate(pipelines[0], pipes[0], dev)
    return pipelines[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="source", default="", help="a folder with the sources")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "training" / "release")
    args = parser.parse_args()
    with staged(args.output) as scratch, tempfile.TemporaryDirectory() as folder:
        rng = random.Random(0)
        gold = corpora(args.source, rng)
        base = student(gold, raw_texts(args.source), Path(folder), rng)
        nlp = averaged([finished(base, gold, Path(folder), seed) for seed in SEEDS], gold.dev)
        nlp.config["corpora"]["train"].pop("base")
        nlp.add_pipe("medner_assertion")
        nlp.meta.update(META)
        nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
        without_seen_words(nlp).to_disk(scratch)


if __name__ == "__main__":
    main()
