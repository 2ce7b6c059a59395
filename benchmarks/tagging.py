"""Tagging speed and memory: python -m benchmarks.tagging MODEL DATA.spacy"""

import argparse
import random
import resource
import tempfile
import time
from functools import partial
from pathlib import Path

import spacy
import torch

from medner_spacy.factories import crf_pipes
from medner_spacy.training.corpus_files import read_texts

from .timing import best_seconds, print_table

LONG_TEXT = 900_000
TERMS = 100_000


def dictionary_rows(texts: list[str], mentions: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Every gold mention, so that terms match densely, filled up with random terms."""
    rng, rows = random.Random(0), set(mentions)
    alphabet = sorted(char for char in set("".join(texts)) if char.isalpha())
    labels = sorted({label for _, label in mentions})
    while len(rows) < TERMS:
        rows.add(("".join(rng.choices(alphabet, k=rng.randint(2, 8))), rng.choice(labels)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)
    annotated = read_texts(args.data)
    texts = [text for text, _ in annotated]
    n_chars = sum(map(len, texts))
    nlp = spacy.load(args.model)
    short = [text[:30] for text in texts[:200]]
    batch, single = best_seconds(lambda: list(nlp.pipe(texts)), lambda: list(map(nlp, short)))
    rows = [
        ["nlp.pipe", f"{n_chars / batch:,.0f} characters a second"],
        ["nlp(text), 30 characters", f"{1e3 * single / len(short):.2f} ms"],
    ]

    start = time.perf_counter()
    nlp(("".join(texts) * (LONG_TEXT // n_chars + 1))[:LONG_TEXT])
    rate = LONG_TEXT / (time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    rows.append([f"one text of {LONG_TEXT:,}", f"{rate:,.0f} a second; peak memory {peak:.2f} GB"])

    mentions = {(text[e.start : e.end], e.label) for text, gold in annotated for e in gold.entities}
    terms = dictionary_rows(texts, {row for row in mentions if row[0].isalnum()})
    with_terms = spacy.load(args.model)
    (pipe,) = crf_pipes(with_terms)
    for action in ("force", "favour"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "terms.txt")
            path.write_text("".join(f"{t}\t{label}\t{action}\n" for t, label in terms), "utf-8")
            (loading,) = best_seconds(partial(pipe.set_dictionary, path), rounds=2)
        plain, slower = best_seconds(
            lambda: list(nlp.pipe(texts)), lambda: list(with_terms.pipe(texts))
        )
        result = f"loads in {loading:.2f} s; tagging takes {slower / plain - 1:.0%} longer"
        rows.append([f"{TERMS:,} terms, {action}", result])
    print_table(["case", "result"], rows)


if __name__ == "__main__":
    main()
