"""The accuracy and speed of `medner code`: python -m benchmarks.coding"""

import argparse
import resource
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import srsly
from spacy.util import minibatch

from medner_spacy.concepts.coder import CodedName, Coder
from medner_spacy.concepts.names import name_key
from medner_spacy.concepts.tables import SEPARATOR, read_concepts, read_examples
from medner_spacy.scoring.calibration import confidence_metrics
from scripts.public_corpora import fetch, read_catalogue

from .timing import print_table

Pairs = list[tuple[str, list[str]]]


def coded_sets(folder: str) -> dict[str, tuple[Path, Pairs, Pairs]]:
    """Each one's table, its training pairs and its held-out pairs."""
    catalogue = read_catalogue(Path(__file__).with_name("sources.toml"))
    with redirect_stdout(StringIO()):
        cdn, yidu = (fetch(catalogue[name], folder) for name in ("chip_cdn", "yidu_n7k"))

    def diagnoses(part: str) -> Pairs:
        records = srsly.read_json(cdn / f"CHIP-CDN_{part}.json")
        return [(row["text"], row["normalized_result"].split(SEPARATOR)) for row in records]

    def operations(part: str) -> Pairs:
        return read_examples(yidu / f"{part}.xlsx", None, print)

    return {
        "CHIP-CDN": (next(cdn.glob("*.xlsx")), diagnoses("train"), diagnoses("dev")),
        "Yidu-N7K": (yidu / "code.txt", operations("train"), operations("val")),
    }


def measured(table: list[CodedName], examples: Pairs, held_out: Pairs) -> list[str]:
    start = time.process_time()
    coder = Coder.learn(table, examples)
    learning = time.process_time() - start
    coder.code(["胃炎"])
    start = time.process_time()
    batches = minibatch((mention for mention, _ in held_out), 512)
    answers = [each for batch in batches for each in coder.code(batch)]
    rate = len(held_out) / (time.process_time() - start)
    wanted = [set(map(name_key, names)) for _, names in held_out]
    found = [{name_key(a.term.name): a.confidence for a in each} for each in answers]
    pairs = list(zip(found, wanted, strict=True))
    right = np.array([name in names for own, names in pairs for name in own])
    f1 = 2 * right.sum() / (len(right) + sum(map(len, wanted)))
    exact = np.mean([set(own) == names for own, names in pairs])
    outcomes = [(value, name in names) for own, names in pairs for name, value in own.items()]
    calibration = confidence_metrics(list(outcomes), n_gold=1, wanted_precision=1.0) or {}
    error = calibration["calibration_error"]
    return [
        f"{100 * f1:.1f}",
        f"{100 * exact:.1f}",
        f"{error:.3f}",
        f"{learning:.0f}",
        f"{rate:,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", default="", help="a folder with the corpora")
    rows = []
    for name, (path, train, held_out) in coded_sets(parser.parse_args().folder).items():
        table = [CodedName(c.name, c.code) for c in read_concepts(path, None, print)]
        for examples in (train, []):
            rows.append([name, f"{len(examples):,}", *measured(table, examples, held_out)])
    columns = [
        "Micro F1",
        "Exactly right",
        "Calibration error",
        "Seconds to learn",
        "Cells a second",
    ]
    print_table(["Set", "Examples", *columns], rows)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
