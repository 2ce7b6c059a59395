"""spaCy's own ways to go on training, and to look at a config."""

import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli import app
from spacy.util import load_config, load_model_from_config
from typer.testing import CliRunner

from medner_spacy.training.recipes import config_path
from medner_spacy.training.run import train_model
from medner_spacy.util.shipped import shipped
from tests.support import NOTES, READY_FOLDER, example

CONFIGS = sorted(path.stem for path in shipped("configs").glob("*.cfg"))
STORED = Path(__file__).parents[1] / "stored" / "format-1"
SAVED = ["ready", "trained", "bigru", "bilstm", "lexicon"]


@pytest.fixture(scope="module")
def saved(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    shutil.unpack_archive(STORED / "lexicon.zip", folder)
    return {
        "ready": READY_FOLDER,
        "trained": train_model(corpus, corpus, folder, overrides={"training.max_steps": 2}),
        "bigru": STORED / "bigru",
        "bilstm": STORED / "bilstm",
        "lexicon": folder / "lexicon",
    }


def overrides_for(name, checkpoints):
    return {"transformer.name": str(checkpoints["bert"])} if name.startswith("bert") else {}


def assert_learns(nlp, **options):
    examples = [example(nlp, "[查房|WARD]后[头痛|SYM]")]
    first, *_, last = (nlp.update(examples, **options)["ner_crf"] for _ in range(4))
    assert last < first


@pytest.mark.parametrize("name", CONFIGS)
def test_each_config_learns_from_python(name, checkpoints):
    config = load_config(config_path(name), overrides=overrides_for(name, checkpoints))
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.initialize(lambda: [example(nlp, note) for note in [*NOTES, "[查房|WARD]"]])
    assert_learns(nlp)


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_pipeline_goes_on_learning(name, saved):
    assert_learns(spacy.load(saved[name]))
    nlp = spacy.load(saved[name])
    assert_learns(nlp, sgd=nlp.resume_training())


@pytest.mark.parametrize("name", [*CONFIGS, *SAVED])
def test_the_debug_commands_pass(name, saved, corpus, write_corpus, checkpoints):
    path = saved[name] / "config.cfg" if name in saved else config_path(name)
    dev = write_corpus(["[头晕|SYM]两天"])
    overrides = {"paths.train": corpus, "paths.dev": dev, **overrides_for(name, checkpoints)}
    options = [f"--{key}={value}" for key, value in overrides.items()]
    for arguments, verdict in [
        (["config", path, *options], "Config is valid"),
        (["data", path, *options], "Corpus is loadable"),
        (["model", path, "ner_crf", *options], "Initialized the model with the training corpus"),
    ]:
        result = CliRunner().invoke(app, ["debug", *map(str, arguments)], catch_exceptions=False)
        assert verdict in result.output
        # `debug data` fails any corpus of under 100 texts.
        assert result.exit_code == 0 or "Low number of examples" in result.output, result.output
