"""Keeping a base model's labels alive on new data that does not mark them.

The base model tags the new texts around their gold entities, and its reading of the unmarked
labels becomes gold too. Merely permitting those labels would let them fade, since nothing would
reward them. It also tags the sample corpus's texts, which stand in for the data it learned from.
"""

from .corpus_files import GoldText, repeated, sample_texts
from .teaching import completed, labels_known, load_teacher, unannotated


def with_base_entities(texts: list[GoldText], base: str) -> list[GoldText]:
    nlp = load_teacher(base)
    old_labels = labels_known(nlp)
    filled = list(completed([nlp], texts, old_labels))
    # The new data has the last word on the labels that it marks.
    unmarked_labels = old_labels.difference(*(gold.marked or () for _, gold in texts))
    if not unmarked_labels:
        return filled
    samples = [unannotated(text) for text, _ in sample_texts("train")]
    return [*repeated(filled, samples, 1.0), *completed([nlp], samples, unmarked_labels)]
