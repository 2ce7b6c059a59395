"""Let the teacher tag the open texts that have no labels, as `medner distil` does."""

import random

from medner_spacy.training.corpus_files import write_texts
from medner_spacy.training.distillation import taught, without_copies
from medner_spacy.training.teaching import labels_known, load_teacher

from .labelled import labelled_texts, readable_texts
from .sources import reference_lists
from .steps import TAUGHT, TEACHER, gold_texts, sources_folder

# Characters of each kind at most. The others are taken whole.
BUDGETS = {"consultations": 330_000, "queries": 120_000, "titles": 150_000, "diagnoses": 60_000}
# Terms on their own teach their labels, which the lists do not give.
LISTS = ("THUOCL", "diagnoses")


def within_budget(texts: list[str], characters: int) -> list[str]:
    share = min(1.0, characters / sum(map(len, texts)))
    rng = random.Random(0)
    return [text for text in texts if rng.random() < share]


def main() -> None:
    folder = sources_folder(__doc__)
    kinds = {kind: list(texts.values()) for kind, texts in readable_texts(folder).items()}
    kinds |= {name: reference_lists(folder)[name] for name in LISTS}
    gold = gold_texts("train", folder) + labelled_texts("hard_cases", "train", folder)
    labelled = {text for text, _ in gold}
    raw = []
    for kind, texts in kinds.items():
        fresh = [text for text in texts if text not in labelled]
        raw += within_budget(fresh, BUDGETS[kind]) if kind in BUDGETS else fresh
    teacher = load_teacher(TEACHER / "model-best")
    raw = without_copies(raw, gold_texts("dev", folder))
    write_texts(taught([teacher], raw, labels_known(teacher)), TAUGHT)


if __name__ == "__main__":
    main()
