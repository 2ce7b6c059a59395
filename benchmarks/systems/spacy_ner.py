"""spaCy's `ner`, as `spacy init config --lang zh --pipeline ner` sets it up."""

from pathlib import Path

from spacy.cli.init_config import init_config
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run

from medner_spacy.training.corpus_files import read_texts

from .pipelines import load

__all__ = ["load", "train"]

# spaCy takes one such text for each update, and would need hours.
LONG_TEXT = 2000
LONG_TEXT_SCHEDULE = {"max_steps": 8000, "eval_frequency": 1000, "patience": 0}


def train(data: Path, folder: Path, seed: int) -> None:
    config = init_config(lang="zh", pipeline=["ner"], optimize="efficiency")
    config["paths"].update(train=str(data / "train.spacy"), dev=str(data / "dev.spacy"))
    config["system"]["seed"] = seed
    lengths = [len(text) for text, _ in read_texts(data / "train.spacy")]
    if sum(lengths) / len(lengths) > LONG_TEXT:
        config["corpora"]["train"] = {"@readers": "medner.Corpus.v1", "path": "${paths.train}"}
        config["training"].update(LONG_TEXT_SCHEDULE)
    run(init_nlp(config), folder)
