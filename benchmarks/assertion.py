"""Accuracy and cost of medner_layout and medner_assertion: python -m benchmarks.assertion"""

import argparse
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.schema.findings import ASSERTIONS
from medner_spacy.training.corpus_files import read_texts
from scripts.public_corpora import parts_of
from tests.assertion.marked import decisions, pipeline
from tests.layout.laid_out import FLOODS, WRAPPERS, findings, in_paragraphs

from .timing import best_seconds, print_table

MENTIONS = Path(__file__).parents[1] / "tests" / "assertion" / "mentions.txt"
PIPES = ("medner_layout", "medner_assertion")
ROUNDS = 6


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def score(path: Path) -> None:
    made = decisions(path)
    rows = []
    for assertion in ASSERTIONS:
        expected = sum(each.expected == assertion for each in made)
        found = sum(each.found == assertion for each in made)
        right = sum(each.expected == each.found == assertion for each in made)
        rows.append([assertion, expected, share(right, expected), share(right, found)])
    errors = [each for each in made if each.expected != each.found]
    rows.append(["all", len(made), share(len(made) - len(errors), len(made)), ""])
    print_table(["class", "mentions", "right", "precision"], rows)
    if errors:
        print()
        print_table(["line", "context", "expected", "found", "cue"], errors)


def time_beside(model: str, texts: list[str]) -> None:
    """In CPU time, with the pipes timed where they stand in the pipeline."""
    nlp = with_both_pipes(model)
    characters = sum(map(len, texts))
    best = dict.fromkeys(["tokenizer", *nlp.pipe_names], float("inf"))
    for _ in range(ROUNDS):
        start = time.process_time()
        docs = list(map(nlp.make_doc, texts))
        best["tokenizer"] = min(best["tokenizer"], time.process_time() - start)
        for name, pipe in nlp.pipeline:
            start = time.process_time()
            docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
            best[name] = min(best[name], time.process_time() - start)
    rows = [[name, f"{1e6 * seconds / characters:.2f}"] for name, seconds in best.items()]
    print_table(["step", "µs a character"], rows)
    added = sum(best[name] for name in PIPES)
    tagging = best["tokenizer"] + best["ner_crf"]
    print(f"\nLayout and assertion add {added / tagging:.0%} to the time of finding entities.")


def time_floods() -> None:
    nlp = pipeline(with_layout=True)
    rows = []
    for name, piece in FLOODS.items():
        docs = [flood(nlp, piece, size) for size in (25_000, 100_000)]
        runs = [lambda doc=doc: nlp(doc.copy()) for doc in docs]
        small, large = best_seconds(*runs, rounds=3)
        rows.append([name, f"{1e3 * small:.0f}", f"{1e3 * large:.0f}", f"{large / small:.1f}"])
    print_table(["text", "ms for 25,000 characters", "for 100,000", "ratio"], rows)


def flood(nlp: Language, piece: str, size: int) -> Doc:
    doc = nlp.make_doc(piece * (size // len(piece)))
    doc.ents = [Span(doc, *m.span(), "SYMPTOM") for m in re.finditer("发热", doc.text)]
    return doc


def changes_by_layout(model: str, texts: list[str]) -> None:
    nlp = with_both_pipes(model)
    plain = [findings(doc) for doc in nlp.pipe(texts)]

    def changed(laid_out: Callable[[str], str]) -> str:
        docs = nlp.pipe(map(laid_out, texts))
        lost = sum(len(before - findings(doc)) for before, doc in zip(plain, docs, strict=True))
        return f"{lost / sum(map(len, plain)):.2%}"

    rows = [
        [
            f"Wrapped at {width}",
            *(changed(partial(wrap, width=width)) for wrap in WRAPPERS.values()),
        ]
        for width in range(20, 61, 5)
    ]
    print_table(["findings that change", *WRAPPERS], rows)
    print(f"\nEach sentence in an HTML paragraph: {changed(in_paragraphs)}")


def with_both_pipes(model: str) -> Language:
    nlp = load_pipeline(model)
    for name in set(PIPES) & set(nlp.pipe_names):
        nlp.remove_pipe(name)
    nlp.add_pipe("medner_layout", first=True)
    nlp.add_pipe("medner_assertion")
    return nlp


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mentions", type=Path, default=MENTIONS, help="the file to score")
    parser.add_argument("--time", metavar="MODEL", help="time both pipes beside this model")
    parser.add_argument("--wrap", metavar="MODEL", help="count what wrapping and HTML change")
    parser.add_argument("--floods", action="store_true", help="time long runs of boxes and tags")
    parser.add_argument("--data", type=Path, help="a DocBin, instead of CCKS2019's test notes")
    parser.add_argument("--from", dest="folder", default="", help="a folder with the corpora")
    args = parser.parse_args()
    if args.time or args.wrap:
        notes = read_texts(args.data) if args.data else parts_of("ccks2019", args.folder)["test"]
        measure = time_beside if args.time else changes_by_layout
        measure(args.time or args.wrap, [text for text, _ in notes])
    elif args.floods:
        time_floods()
    else:
        score(args.mentions)


if __name__ == "__main__":
    main()
