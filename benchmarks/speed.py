"""Time us beside our peers, on one thread and in one run: python -m benchmarks.speed runs

The folder holds the models that `benchmarks.peers` trained.
"""

import argparse
from functools import partial
from importlib import import_module
from pathlib import Path

import spacy

from medner_spacy.training.corpus_files import read_texts

from .systems import NAMES, Tagger
from .systems.pipelines import tagger_of
from .timing import best_seconds, on_one_thread, print_table

CORPUS = "ccks2017"
READY = "The ready-trained pipeline"
SHORT = 30


def taggers_in(runs: Path) -> dict[str, Tagger]:
    return {
        name: import_module(f"benchmarks.systems.{system}").load(runs / CORPUS / f"{system}-0")
        for system, name in NAMES.items()
    }


def one_by_one(tag: Tagger, texts: list[str]) -> None:
    for text in texts:
        tag([text])


def rates(taggers: dict[str, Tagger], texts: list[str], *, batched: bool = True) -> list[float]:
    """Characters a second."""
    runs = [
        partial(tag, texts) if batched else partial(one_by_one, tag, texts)
        for tag in taggers.values()
    ]
    return [sum(map(len, texts)) / seconds for seconds in best_seconds(*runs, rounds=4)]


def notes_in(runs: Path) -> list[str]:
    return [text for text, _ in read_texts(runs / "data" / CORPUS / "test.spacy")]


def print_speeds(runs: Path, ready_trained: str) -> None:
    taggers = taggers_in(runs) | {READY: tagger_of(spacy.load(ready_trained))}
    notes = notes_in(runs)
    whole = "\n".join(notes)
    short = [whole[start : start + SHORT] for start in range(0, len(whole), SHORT)]
    columns = {
        "Notes": rates(taggers, notes),
        f"Texts of {SHORT}": rates(taggers, short),
        f"One text of {round(len(whole), -3):,}": rates(taggers, [whole]),
        "A call for each note": rates(taggers, notes[::4], batched=False),
        f"A call for each {SHORT}": rates(taggers, short[::8], batched=False),
    }
    rows = [
        [name, *(f"{column[i] / 1000:,.0f}" for column in columns.values())]
        for i, name in enumerate(taggers)
    ]
    for ours, peer in ((NAMES["medner"], NAMES["crfsuite"]), (READY, NAMES["spacy_ner"])):
        above, below = map(list(taggers).index, (ours, peer))
        ratios = [f"{column[above] / column[below]:.2f}" for column in columns.values()]
        rows.append([f"{ours} ÷ {peer}", *ratios])
    print_table(["Thousand characters a second", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--ready-trained", default="zh_medner_crf")
    parser.add_argument("--no-avx512", action="store_true", help="compile our kernels for AVX2")
    args = parser.parse_args()
    settings = {}
    if args.no_avx512:
        settings = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    on_one_thread("benchmarks.speed", **settings)
    print_speeds(args.runs, args.ready_trained)


if __name__ == "__main__":
    main()
