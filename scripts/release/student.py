"""Train the ready-trained model's recogniser from the starter.

It learns from the teacher's labels and ours, and is then finished twice on ours alone. The model is
the mean of the two.
"""

from pathlib import Path

import numpy as np
from spacy.language import Language

from medner_spacy.pipelines.loading import crf_pipes, load_pipeline
from medner_spacy.pipelines.privacy import without_seen_words
from medner_spacy.training.calibration import calibrate
from medner_spacy.training.corpus_files import GoldText, read_texts
from medner_spacy.training.run import train_on_texts

from .labelled import labelled_texts
from .steps import STUDENT, TAUGHT, WORK, gold_texts, sources_folder
from .variations import alone_in_fields, varied

STUDENT_SETTINGS = {
    # It should miss little, so it keeps more than the default config would.
    "components.ner_crf.threshold": 0.35,
    "initialize.after_init.epochs": 1,
    "initialize.after_init.evaluations": 1,
    "training.dropout": 0.25,
}
FINISH_SETTINGS = STUDENT_SETTINGS | {"training.optimizer.learn_rate.rate": 0.002}
SEEDS = (1, 2)


def averaged(models: list[Path], dev: list[GoldText]) -> Language:
    """They must have the same start and training texts, and so the same lexicon."""
    pipelines = list(map(load_pipeline, models))
    pipes = [pipe for nlp in pipelines for pipe in crf_pipes(nlp)]
    for nodes in zip(*(pipe.model.walk() for pipe in pipes), strict=True):
        for name in nodes[0].param_names:
            nodes[0].set_param(name, np.mean([node.get_param(name) for node in nodes], axis=0))
    calibrate(pipelines[0], pipes[0], dev)
    return pipelines[0]


def main() -> None:
    folder = sources_folder(__doc__)
    gold = gold_texts("train", folder) + labelled_texts("hard_cases", "train", folder)
    dev = gold_texts("dev", folder)
    texts = gold * 2 + varied(gold, folder, seed=1) + read_texts(TAUGHT)
    base = train_on_texts(texts, dev, WORK / "taught-student", overrides=STUDENT_SETTINGS)
    texts = gold * 2 + varied(gold[::2], folder, seed=2) + alone_in_fields(500, seed=2)
    finished = [
        train_on_texts(
            texts,
            dev,
            WORK / f"finished-{seed}",
            base=str(base),
            overrides=FINISH_SETTINGS | {"training.seed": seed},
        )
        for seed in SEEDS
    ]
    without_seen_words(averaged(finished, dev)).to_disk(STUDENT)


if __name__ == "__main__":
    main()
