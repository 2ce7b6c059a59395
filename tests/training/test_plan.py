from itertools import islice

import pytest
from spacy.training.initialize import init_nlp
from spacy.util import load_config

from medner_spacy.training.plan import make_plateau_watch, warmup_then_decay
from medner_spacy.training.recipes import config_path
from tests.support import tiny_pipeline

PLAN = "initialize.after_init"


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({f"{PLAN}.min_steps": 0, f"{PLAN}.epochs": 8}, (160, 16, 304)),
        ({f"{PLAN}.min_steps": 900, f"{PLAN}.epochs": 8}, (900, 90, 450)),
        ({"training.max_steps": 25}, (24, 2, 300)),
        ({"training.max_epochs": 2, f"{PLAN}.evaluations": 1}, (40, 40, 320)),
        (
            {"training.max_epochs": 1, "training.eval_frequency": 7, "training.patience": 0},
            (20, 7, 0),
        ),
    ],
)
def test_the_run_scales_to_the_corpus_within_the_users_limits(write_corpus, overrides, expected):
    corpus = str(write_corpus(["[头痛|SYM]三天"] * 40))
    overrides = {
        "paths.train": corpus,
        "paths.dev": corpus,
        "training.batcher.size": 8,
        **overrides,
    }
    nlp = init_nlp(load_config(config_path("bilstm_crf"), overrides=overrides))
    training = nlp.config.interpolate()["training"]
    assert (training["max_steps"], training["eval_frequency"], training["patience"]) == expected
    assert training["optimizer"]["learn_rate"]["steps"] == expected[0]


@pytest.mark.parametrize("steps", [100, 10_000])
def test_the_schedule_has_one_shape_at_any_length(steps):
    rates = list(islice(warmup_then_decay(2.0, steps, warmup=0.2), steps + 1))
    at = [rates[round(share * steps)] for share in (0.1, 0.2, 0.6, 1.0)]
    assert at == pytest.approx([1, 2, 1, 0], abs=0.11)
    assert min(rates) > 0


def test_the_rate_falls_only_on_a_plateau():
    nlp, factors = tiny_pipeline(), []
    nlp.meta["training"] = {"history": []}
    for score in [0, 0, 0, 0.1, 0.5, 0.5, 0.4, 0.6, 0.6, 0.6]:
        nlp.meta["training"]["history"].append({"dev_f": score})
        make_plateau_watch(factor=0.5, patience=2)(nlp, {})
        factors.append(nlp.get_pipe("ner_crf").rate_factor)
    assert factors == [1, 1, 1, 1, 1, 1, 0.5, 0.5, 0.5, 0.25]
