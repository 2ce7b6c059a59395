"""Check a model against the guideline: python -m benchmarks.ready_trained MODEL

It is scored on held-out model-labelled text, and its output on real notes is counted.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import opencc
from spacy.language import Language

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.schema.gold import Entity, entities_of
from medner_spacy.scoring.matching import strict_scores
from medner_spacy.training.corpus_files import GoldText, sample_texts
from scripts.public_corpora import parts_of

from .arguments import corpus_parser
from .marks import checked_marks
from .timing import print_table

MARKS = Path(__file__).parents[1] / "tests" / "entities.txt"
# Public corpora leave these unmarked, so a model that copies them loses these first.
TERMS = ("化疗", "胃镜", "病理", "血常规", "便秘")
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}


def tagged(nlp: Language, texts: list[str]) -> list[list[Entity]]:
    return [entities_of(doc.ents) for doc in nlp.pipe(texts)]


def scores(nlp: Language, texts: list[GoldText]) -> dict:
    found = tagged(nlp, [text for text, _ in texts])
    return strict_scores(zip(found, (gold for _, gold in texts), strict=True))


def percentages(result: dict, prefix: str = "") -> list[str]:
    return [f"{100 * result[prefix + key]:.1f}" for key in "prf"]


def report_on_notes(nlp: Language, name: str, notes: list[str]) -> None:
    uses: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    symptoms: Counter[str] = Counter()
    for text, found in zip(notes, tagged(nlp, notes), strict=True):
        symptoms.update(text[start:end] for start, end, label in found if label == "SYMPTOM")
        for term in re.finditer("|".join(TERMS), text):
            uses[term[0]] += 1
            inside[term[0]] += any(a <= term.start() and term.end() <= b for a, b, _ in found)
    print(f"{name}, in an entity:", *(f"{t} {inside[t]:,} of {uses[t]:,};" for t in TERMS))
    print(f"{name}, the commonest symptoms:", *(text for text, _ in symptoms.most_common(30)))


def agreement(nlp: Language, texts: list[str]) -> Iterator[list[str]]:
    forms: dict[str, Callable[[str], str]] = {
        f"OpenCC {name}": opencc.OpenCC(name).convert for name in ("s2t", "s2tw", "s2hk")
    }
    forms["Full width"] = lambda text: text.translate(FULL_WIDTH)
    plain = tagged(nlp, texts)
    for name, convert in forms.items():
        pairs = list(zip(plain, tagged(nlp, list(map(convert, texts))), strict=True))
        same = sum(len({*a} & {*b}) for a, b in pairs) / sum(len({*a, *b}) for a, b in pairs)
        yield [name, f"{sum(a == b for a, b in pairs) / len(pairs):.1%}", f"{same:.1%}"]


def main() -> None:
    args = corpus_parser(__doc__).parse_args()
    nlp, sample = load_pipeline(args.model), sample_texts(args.part)
    result = scores(nlp, sample)
    rows = [[label, *percentages(each)] for label, each in result["ents_per_type"].items()]
    print_table(
        ["Sample", "Precision", "Recall", "F1"], [*rows, ["All", *percentages(result, "ents_")]]
    )
    marks = list(checked_marks(nlp, MARKS))
    missed = [mark for mark, is_met in marks if not is_met]
    print(f"Marks met: {len(marks) - len(missed)} of {len(marks)}.", *missed)
    texts = [text for text, _ in sample]
    for name in ("ccks2017", "ccks2019"):
        with redirect_stdout(StringIO()):
            parts = parts_of(name, args.folder)
        if args.part == "dev":
            del parts["test"]
        report_on_notes(nlp, name, [text for part in parts.values() for text, _ in part])
        texts += [text for text, _ in parts[args.part][:200]]
    print_table(["Form", "Texts with the same entities", "Entities"], agreement(nlp, texts))


if __name__ == "__main__":
    main()
