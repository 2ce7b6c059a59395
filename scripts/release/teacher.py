"""Train `bert_crf` on the labelled texts."""

from medner_spacy.training.run import train_on_texts

from .first_starter import first_starter
from .steps import ENCODER, FIRST_STARTER, TEACHER, WORK, gold_texts, sources_folder

SETTINGS = {
    f"{ENCODER}.starter": str(FIRST_STARTER),
    f"{ENCODER}.scale": 1.0,
    "training.optimizer.learn_rate.rate": 0.0001,
    "initialize.after_init.epochs": 2,
    "initialize.after_init.evaluations": 2,
    "training.batcher.size": 1200,
}


def main() -> None:
    folder = sources_folder(__doc__)
    WORK.mkdir(parents=True, exist_ok=True)
    first_starter(folder).write(FIRST_STARTER)
    # Scoring a transformer is slow, and a third of the dev texts is enough to follow it.
    train, dev = gold_texts("train", folder), gold_texts("dev", folder)[::3]
    train_on_texts(train, dev, TEACHER, config="bert_crf", overrides=SETTINGS)


if __name__ == "__main__":
    main()
