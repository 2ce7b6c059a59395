"""The systems that are compared. Each module has the same two functions.

train(data, folder, seed) learns from the train and dev.spacy in `data`.
load(folder) returns a Tagger.
"""

from collections.abc import Callable
from typing import TypeAlias

from medner_spacy.schema.gold import Entity

NAMES = {
    "medner": "medner-spacy",
    "crfsuite": "CRFsuite",
    "spacy_ner": "spaCy ner",
    "textbook": "Textbook BiLSTM-CRF",
}
# Takes texts, and does the system's whole work. The result lists their entities when called.
Tagger: TypeAlias = Callable[[list[str]], Callable[[], list[list[Entity]]]]
