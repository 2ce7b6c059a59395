"""Rebuild the ready-trained model from its open sources: python -m scripts.make_release

Teachers learn from the labelled corpora. They fill in the labels that each corpus leaves out, and
tag the raw text. The released model learns from all of that.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy

from medner_spacy.annotation import Entity, Gold
from medner_spacy.files import staged
from medner_spacy.privacy import without_seen_words
from medner_spacy.training.corpus_files import GoldText, sample_texts, write_texts
from medner_spacy.training.distillation import distil, without_copies
from medner_spacy.training.recipes import READY_TRAINED

from .open_data import ROOT, own_terms, raw_texts, with_our_labels

CORPORA = ("cmedqaner", "cehrner", "tcm_formulas")
TEACHERS = 1
# Where cMedQANER's label would surprise a clinician most.
CORRECTIONS = {
    **dict.fromkeys(["发烧", "发热", "低烧", "高烧", "血尿", "耳鸣", "牙痛"], "SYMPTOM"),
    **dict.fromkeys(["抗生素", "消炎药"], "DRUG"),
}
META = {
    "name": "medner_crf",
    "version": "0.1.0",
    "description": "Chinese medical entities in hospital notes, patient posts and TCM case records",
    "license": "MIT. See the model card for its sources' terms.",
    READY_TRAINED: True,
}


def repaired(name: str, text: str, gold: Gold, rng: random.Random) -> GoldText:
    """For training only. Offsets stay as they are."""
    flat = [e._replace(label=CORRECTIONS.get(text[e.start : e.end], e.label)) for e in gold.flat]
    if name == "cehrner" and rng.random() < 0.5:
        # It has 上 for most 下, which cannot be undone, so the model learns to take either.
        text = "".join(rng.choice("上下") if char == "上" else char for char in text)
        text = text.replace("叒", " ")
    return text, replace(gold, entities=flat, flat=flat)


def with_other_terms(
    text: str, gold: Gold, terms: dict[str, list[str]], rng: random.Random
) -> GoldText:
    """A copy in which about half the mentions are swapped for listed terms of their label."""
    copy, entities, position = "", [], 0
    for start, end, label in gold.flat:
        swaps = label in terms and rng.random() < 0.5
        mention = rng.choice(terms[label]) if swaps else text[start:end]
        copy += text[position:start] + mention
        entities.append(Entity(len(copy) - len(mention), len(copy), label))
        position = end
    copy += text[position:]
    return copy, Gold(entities, entities, np.zeros(len(copy), bool), None)


def labelled_texts(folder: str) -> tuple[list[GoldText], list[GoldText]]:
    rng, terms = random.Random(0), own_terms()
    train, dev = sample_texts("train"), sample_texts("dev")
    train += [with_other_terms(text, gold, terms, rng) for text, gold in train]
    for name in CORPORA:
        parts = with_our_labels(name, folder)
        train += [repaired(name, text, gold, rng) for text, gold in parts["train"]]
        dev += parts["dev"]
    return train, dev


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", default="", help="a folder with the sources")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "training" / "release")
    args = parser.parse_args()
    with staged(args.output) as scratch, tempfile.TemporaryDirectory() as name:
        paths = Path(name, "train.spacy"), Path(name, "dev.spacy")
        for texts, path in zip(labelled_texts(args.folder), paths, strict=True):
            write_texts(texts, path)
        raw = without_copies(raw_texts(args.folder), sample_texts("test"))
        nlp = spacy.load(distil(*paths, raw, Path(name, "out"), ensemble=TEACHERS))
        nlp.add_pipe("medner_assertion")
        nlp.meta.update(META)
        nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
        without_seen_words(nlp).to_disk(scratch)


if __name__ == "__main__":
    main()
