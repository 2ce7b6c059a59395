"""Put the other components around the recogniser, and save the pipeline in training/release."""

from pathlib import Path

from medner_spacy.io.outputs import Guard, staged
from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.pipelines.privacy import without_seen_words
from medner_spacy.training.recipes import READY_TRAINED

from .steps import STUDENT

RELEASE = Path("training/release")
META = {
    "name": "medner_crf",
    "version": "0.3.0",
    "description": "Chinese medical entities in hospital notes, patient posts and TCM case records",
    "license": "MIT. See the model card for its sources' terms.",
    READY_TRAINED: True,
}


def main() -> None:
    nlp = load_pipeline(STUDENT)
    nlp.add_pipe("medner_layout", first=True)
    nlp.add_pipe("medner_assertion")
    nlp.add_pipe("medner_linker")
    nlp.add_pipe("medner_details")
    nlp.meta.update(META)
    with staged(RELEASE, Guard(overwrite=True)) as scratch:
        without_seen_words(nlp).to_disk(scratch)


if __name__ == "__main__":
    main()
