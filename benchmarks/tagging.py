"""Tagging speed, memory and start-up: python -m benchmarks.tagging MODEL DATA.spacy"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import spacy
from spacy.language import Language

from medner_spacy.pipelines.loading import crf_pipes
from medner_spacy.schema.gold import entities_of
from medner_spacy.scoring.matching import strict_scores
from medner_spacy.training.corpus_files import GoldText, read_texts

from .timing import best_seconds, print_table

LONG_TEXT = 900_000
BATCH = 300_000
TERMS = 100_000
Rows = Iterator[tuple[str, str]]


def stream(texts: list[str], characters: int) -> Iterator[str]:
    return islice(cycle(texts), characters * len(texts) // sum(map(len, texts)))


def consume(nlp: Language, texts: Iterable[str]) -> None:
    deque(nlp.pipe(texts), maxlen=0)


def on_threads(count: int, work: Callable[[], object]) -> Callable[[], object]:
    return patch.dict(os.environ, OMP_NUM_THREADS=str(count))(lambda: work())


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def scale(model: str, annotated: list[GoldText]) -> Rows:
    nlp, texts = spacy.load(model), [text for text, _ in annotated]
    consume(nlp, texts)
    for characters in (10**6, 10**7):
        start = time.perf_counter()
        consume(nlp, stream(texts, characters))
        rate = characters / (time.perf_counter() - start)
        result = f"{rate:,.0f} a second; peak {peak_megabytes():.0f} MB"
        yield f"{characters:,} characters, all cores", result


def cores(model: str, annotated: list[GoldText]) -> Rows:
    nlp, texts = spacy.load(model), [text for text, _ in annotated]
    notes = list(stream(texts, LONG_TEXT))
    long_text = "".join(notes)
    short = [long_text[i : i + 30] for i in range(0, BATCH, 30)]
    cases = {
        "Notes": (partial(consume, nlp, notes), len(long_text)),
        "Texts of 30 characters": (partial(consume, nlp, short), BATCH),
        f"One text of {LONG_TEXT:,}": (partial(nlp, long_text), len(long_text)),
    }
    contenders = [on_threads(count, work) for work, _ in cases.values() for count in (1, 2)]
    seconds = best_seconds(*contenders, rounds=2)
    for (name, (_, size)), one, two in zip(cases.items(), seconds[::2], seconds[1::2], strict=True):
        yield name, f"{size / one:,.0f} a second; {size / two:,.0f} on two cores ({one / two:.2f}×)"
    yield "Peak memory with the long text", f"{peak_megabytes():.0f} MB"


def fast_path(model: str, annotated: list[GoldText]) -> Rows:
    nlp, (texts, golds) = spacy.load(model), zip(*annotated, strict=True)
    fast = [entities_of(doc.ents) for doc in nlp.pipe(texts)]
    with patch("medner_spacy.pipes.ner_crf.pipe.can_table", return_value=False):
        plain = [entities_of(doc.ents) for doc in nlp.pipe(texts)]
    f1 = [100 * strict_scores(zip(each, golds, strict=True))["ents_f"] for each in (fast, plain)]
    yield "F1, tabled and through the layers", f"{f1[0]:.2f} and {f1[1]:.2f}"


def dictionary(model: str, annotated: list[GoldText]) -> Rows:
    """Every gold mention, so that terms match densely, filled up with random terms."""
    texts, rng = list(stream([text for text, _ in annotated], BATCH)), random.Random(0)
    mentions = {(text[e.start : e.end], e.label) for text, gold in annotated for e in gold.entities}
    terms = {row for row in mentions if row[0].isalnum()}
    alphabet = sorted(char for char in set("".join(texts)) if char.isalpha())
    labels = sorted({label for _, label in terms})
    while len(terms) < TERMS:
        terms.add(("".join(rng.choices(alphabet, k=rng.randint(2, 8))), rng.choice(labels)))
    pipelines = spacy.load(model), spacy.load(model)
    (pipe,) = crf_pipes(pipelines[1])
    for action in ("force", "favour"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "terms.txt")
            path.write_text("".join(f"{t}\t{label}\t{action}\n" for t, label in terms), "utf-8")
            (loading,) = best_seconds(partial(pipe.set_dictionary, path), rounds=1)
        contenders = [on_threads(1, partial(consume, nlp, texts)) for nlp in pipelines]
        plain, slower = best_seconds(*contenders, rounds=3)
        result = f"load in {loading:.1f} s; tagging takes {slower / plain - 1:.0%} longer"
        yield f"{TERMS:,} terms, {action}", result


def start_up(model: str, annotated: list[GoldText]) -> Rows:
    first_result = f"import spacy; spacy.load({model!r})('患者咳嗽三天')"
    runs = [
        partial(subprocess.check_call, [sys.executable, "-c", code])
        for code in ("import spacy", first_result)
    ]
    importing, tagging = best_seconds(*runs, rounds=3)
    yield "To the first result", f"{tagging:.2f} s, of which `import spacy` takes {importing:.2f}"
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        runs[1](env=os.environ | {"NUMBA_CACHE_DIR": empty})
        yield "The same, with nothing compiled yet", f"{time.perf_counter() - start:.0f} s"


def main() -> None:
    # `scale` comes first, because peak memory never falls.
    cases = {case.__name__: case for case in (scale, cores, fast_path, dictionary, start_up)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    args = parser.parse_args()
    annotated = read_texts(args.data)
    rows = (row for name in args.only for row in cases[name](args.model, annotated))
    print_table(["Case", "Result"], rows)


if __name__ == "__main__":
    main()
