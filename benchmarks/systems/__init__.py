"""The systems that are compared. Each module has the same two functions.

train(data, folder, seed) learns from the train and dev.spacy in `data`, and returns a Curve.
load(folder) returns a Tagger.
"""

from collections.abc import Callable
from typing import TypeAlias

from medner_spacy.schema.gold import Entity

# The process's CPU time and the dev F1, at each evaluation.
Curve: TypeAlias = list[tuple[float, float]]
# Takes texts, and does the system's whole work. The result lists their entities when called.
Tagger: TypeAlias = Callable[[list[str]], Callable[[], list[list[Entity]]]]
