"""Pretrain the default encoder, and save it as assets/starter.npz."""

from medner_spacy.layers.lexicon_bilstm import starter_of
from medner_spacy.pipelines.loading import crf_pipes, load_pipeline
from medner_spacy.training.corpus_files import read_texts
from medner_spacy.training.distillation import with_gold
from medner_spacy.training.run import train_on_texts

from .first_starter import first_starter
from .labelled import ASSETS
from .steps import ENCODER, TAUGHT, WORK, gold_texts, sources_folder
from .variations import varied

START = WORK / "start.npz"
SETTINGS = {
    f"{ENCODER}.starter": str(START),
    # A list of these labels' mentions would be of no use under other labels.
    f"{ENCODER}.learn_terms": False,
    "initialize.after_init.epochs": 3,
    "initialize.after_init.evaluations": 3,
    "training.dropout": 0.25,
}


def main() -> None:
    folder = sources_folder(__doc__)
    first_starter(folder).write(START)
    gold = gold_texts("train", folder)
    texts = with_gold(read_texts(TAUGHT), gold) + varied(gold, folder, seed=0)
    model = train_on_texts(
        texts, gold_texts("dev", folder), WORK / "pretrained", overrides=SETTINGS
    )
    (pipe,) = crf_pipes(load_pipeline(model))
    starter_of(pipe.model.get_ref("tok2vec")).write(ASSETS / "starter.npz")


if __name__ == "__main__":
    main()
