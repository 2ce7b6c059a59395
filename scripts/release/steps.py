"""What the steps share: where they keep their work, and their arguments."""

import argparse
from pathlib import Path

from medner_spacy.training.corpus_files import GoldText, sample_texts

from .labelled import labelled_texts

WORK = Path("training/release-work")
FIRST_STARTER = WORK / "first-starter.npz"
TEACHER = WORK / "teacher"
TAUGHT = WORK / "taught.spacy"
STUDENT = WORK / "student"
ENCODER = "components.ner_crf.model.tok2vec"


def sources_folder(description: str | None) -> str:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--from", dest="folder", default="", help="a folder with the sources")
    return parser.parse_args().folder


def gold_texts(part: str, folder: str) -> list[GoldText]:
    return sample_texts(part) + labelled_texts("labelled", part, folder)
