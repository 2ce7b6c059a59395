"""The project's own labels: on its own texts, and as offsets into open texts."""

import hashlib
from pathlib import Path

import srsly

from medner_spacy.training.corpus_files import GoldText, gold_text

from .sources import open_texts, repaired

ASSETS = Path(__file__).parents[2] / "assets"


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def readable_texts(folder: str) -> dict[str, dict[str, str]]:
    """The open texts of each kind, by their fingerprint as distributed."""
    return {
        kind: {fingerprint(text): repaired(text) if kind == "notes" else text for text in texts}
        for kind, texts in open_texts(folder).items()
    }


def labelled_texts(name: str, part: str, folder: str) -> list[GoldText]:
    """One part of `assets/labelled` or `assets/hard_cases`."""
    known = {key: text for texts in readable_texts(folder).values() for key, text in texts.items()}
    texts = []
    for path in sorted((ASSETS / name).glob("*.jsonl")):
        for record in srsly.read_jsonl(path):
            if record["part"] == part:
                text = record["text"] if "text" in record else known[record["sha256"]]
                texts.append(gold_text(record | {"text": text}))
    return texts
