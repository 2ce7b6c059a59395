"""Accuracy and cost of medner_assertion: python -m benchmarks.assertion [--time MODEL DATA]"""

import argparse
from pathlib import Path

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.pipes.assertion.pipe import AssertionDetector
from medner_spacy.schema.findings import ASSERTIONS
from medner_spacy.training.corpus_files import read_texts
from tests.assertion.marked import decisions

from .timing import best_seconds, print_table

MENTIONS = Path(__file__).parents[1] / "tests" / "assertion" / "mentions.txt"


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


def time_beside(model: str, data: Path) -> None:
    texts = [text for text, _ in read_texts(data)]
    nlp = load_pipeline(model)
    nlp.select_pipes(
        disable=[name for name, pipe in nlp.pipeline if isinstance(pipe, AssertionDetector)]
    )
    detector = AssertionDetector("medner_assertion")
    docs = list(nlp.pipe(texts))
    tagged = [dict(doc.user_data) for doc in docs]

    def reset() -> None:
        for doc, user_data in zip(docs, tagged, strict=True):
            doc.user_data = user_data.copy()

    def assess() -> None:
        # Adding to a Doc's data costs more than overwriting it. Resetting is counted too.
        reset()
        for doc in docs:
            detector(doc)

    tagging, assessing = best_seconds(lambda: list(nlp.pipe(texts)), assess, rounds=5)
    n_chars, n_entities = sum(map(len, texts)), sum(len(doc.ents) for doc in docs)
    rows = [
        [name, f"{1e6 * seconds / n_chars:.2f}", f"{1e6 * seconds / max(n_entities, 1):.1f}"]
        for name, seconds in (("tagging", tagging), ("assertion", assessing))
    ]
    print_table(["step", "µs a character", "µs an entity"], rows)
    print(f"\nAssertion adds {assessing / tagging:.0%} to tagging time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mentions", type=Path, default=MENTIONS, help="the file to score")
    parser.add_argument("--time", nargs=2, metavar=("MODEL", "DATA"), help="time it instead")
    args = parser.parse_args()
    if args.time:
        time_beside(args.time[0], Path(args.time[1]))
    else:
        score(args.mentions)


if __name__ == "__main__":
    main()
