"""Learning from corpora that mark only some labels: python -m benchmarks.partial_labels ...

`merge` halves the training texts, and each half keeps every other label.
`fine-tune` trains without one label, then continues on 100 held-out texts that mark only it.
"""

import argparse
import random
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.schema.gold import entities_of, longest_first
from medner_spacy.scoring.matching import strict_scores
from medner_spacy.training.corpus_files import GoldText, labels_in, read_texts
from medner_spacy.training.run import train_on_texts

from .timing import print_table

NEW_NOTES = 100


def keeping(texts: list[GoldText], labels: Iterable[str], *, declare: bool) -> list[GoldText]:
    kept, result = frozenset(labels), []
    for text, gold in texts:
        entities = [entity for entity in gold.entities if entity.label in kept]
        flat, marked = longest_first(entities)[0], kept if declare else None
        result.append((text, replace(gold, entities=entities, flat=flat, marked=marked)))
    return result


def trained(
    folder: Path, train: list[GoldText], dev: list[GoldText], base: Path | None = None
) -> Path:
    """A model that is already in `folder` is used again."""
    if not (folder / "model-best").exists():
        train_on_texts(train, dev, folder, base=str(base) if base else None)
    return folder / "model-best"


def f1(model: Path, texts: list[GoldText], labels: Iterable[str]) -> str:
    texts = keeping(texts, labels, declare=True)
    docs = load_pipeline(model).pipe(text for text, _ in texts)
    pairs = ((entities_of(doc.ents), gold) for doc, (_, gold) in zip(docs, texts, strict=True))
    return f"{100 * strict_scores(pairs)['ents_f']:.1f}"


def merge(train: list[GoldText], dev: list[GoldText], test: list[GoldText], out: Path) -> None:
    labels = sorted(labels_in(train))

    def halved(texts: list[GoldText], declare: bool) -> list[GoldText]:
        return [t for k in (0, 1) for t in keeping(texts[k::2], labels[k::2], declare=declare)]

    rows = []
    for name, declare in (("declared", True), ("naive", False)):
        model = trained(out / name, halved(train, declare), halved(dev, declare))
        rows.append([name, f1(model, test, labels)])
    print_table(["halves", "F1"], rows)


def fine_tune(
    train: list[GoldText], dev: list[GoldText], test: list[GoldText], out: Path, new: str
) -> None:
    old = labels_in(train) - {new}
    without = partial(keeping, labels=old, declare=False)
    only = partial(keeping, labels=[new], declare=False)
    base = trained(out / "base", without(train[NEW_NOTES:]), without(dev))
    tuned = trained(out / "tuned", only(train[:NEW_NOTES]), only(dev), base)
    rows = [[m.parent.name, f1(m, test, old), f1(m, test, [new])] for m in (base, tuned)]
    print_table(["model", "F1, old labels", f"F1, {new}"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["merge", "fine-tune"])
    parser.add_argument("data", type=Path, help="a folder with train, dev and test.spacy")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--label", default="治疗", help="the label to hold back")
    parser.add_argument("--split", default="test", choices=["dev", "test"], help="what to score")
    args = parser.parse_args()
    train, dev, test = (read_texts(args.data / f"{s}.spacy") for s in ("train", "dev", args.split))
    for texts in (train, dev):
        random.Random(0).shuffle(texts)
    if args.experiment == "merge":
        merge(train, dev, test, args.output)
    else:
        fine_tune(train, dev, test, args.output, args.label)


if __name__ == "__main__":
    main()
