"""Train one system on one corpus, score it on the test split, and write result.json."""

import argparse
import time
from importlib import import_module
from pathlib import Path

import srsly

from medner_spacy.scoring.matching import strict_scores
from medner_spacy.training.corpus_files import read_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", help="a module in benchmarks/systems")
    parser.add_argument("data", type=Path, help="a folder with train, dev and test.spacy")
    parser.add_argument("folder", type=Path, help="for the model and the result")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    system = import_module(f"benchmarks.systems.{args.system}")
    args.folder.mkdir(parents=True, exist_ok=True)
    started = time.process_time()
    system.train(args.data, args.folder, args.seed)
    seconds = time.process_time() - started
    test = read_texts(args.data / "test.spacy")
    found = system.load(args.folder)([text for text, _ in test])()
    f1 = strict_scores(zip(found, (gold for _, gold in test), strict=True))["ents_f"]
    srsly.write_json(args.folder / "result.json", {"f1": f1, "seconds": seconds})


if __name__ == "__main__":
    main()
