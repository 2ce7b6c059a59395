"""A corpus as a user with few notes would have it."""

import random
import shutil
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from medner_spacy.io.docbins import read_docs

# Such a user has few notes to pick a checkpoint with, too.
DEV_NOTES = 25


def write_subset(data: Path, n_notes: int, output: Path) -> None:
    """A larger subset holds every smaller one. The test split stays whole."""
    output.mkdir(parents=True, exist_ok=True)
    for name, count in (("train.spacy", n_notes), ("dev.spacy", DEV_NOTES)):
        docs = list(read_docs(data / name, Vocab()))
        random.Random(0).shuffle(docs)
        DocBin(docs=docs[:count]).to_disk(output / name)
    shutil.copyfile(data / "test.spacy", output / "test.spacy")
