"""Train the ready-trained model's recogniser: the mean of the last weights of two runs.

Both start from the pretrained model and see the same texts, in another order.
"""

import random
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
from .variations import varied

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
