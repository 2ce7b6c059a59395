"""Score a model with the 17 labels on public corpora: python -m benchmarks.ready_trained MODEL"""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO

import opencc
import srsly
from scripts.open_data import parts_of, with_our_labels
from spacy.language import Language

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.schema.gold import Entity, alternatives, entities_of
from medner_spacy.scoring.matching import strict_scores
from medner_spacy.training.corpus_files import GoldText, sample_texts
from medner_spacy.util.shipped import shipped

from .timing import print_table

CORPORA = ("cmedqaner", "cehrner", "tcm_formulas", "tcm_literature", "ccks2019", "cmeee")
COMMON_SYMPTOMS = re.compile("发热|咳嗽|恶心|乏力")
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}


def tagged(nlp: Language, texts: list[str]) -> list[list[Entity]]:
    return [entities_of(doc.ents) for doc in nlp.pipe(texts)]


def scores(nlp: Language, texts: list[GoldText]) -> dict:
    """On the labels that each text marks throughout."""
    golds = []
    for _, gold in texts:
        kept = [
            e for e in gold.entities if not gold.marked or alternatives(e.label)[0] in gold.marked
        ]
        golds.append(replace(gold, entities=kept))
    return strict_scores(zip(tagged(nlp, [text for text, _ in texts]), golds, strict=True))


def percentages(result: dict, prefix: str = "ents_") -> list[str]:
    return [f"{100 * result[prefix + key]:.1f}" for key in "prf"]


def symptom_share(nlp: Language, texts: list[str]) -> float:
    inside = [
        any(a <= word.start() and word.end() <= b for a, b, label in found if label == "SYMPTOM")
        for text, found in zip(texts, tagged(nlp, texts), strict=True)
        for word in COMMON_SYMPTOMS.finditer(text)
    ]
    return sum(inside) / len(inside)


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--from", dest="folder", default="", help="a folder with the corpora")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    args = parser.parse_args()
    nlp = load_pipeline(args.model)
    with redirect_stdout(StringIO()):
        splits = {name: with_our_labels(name, args.folder) for name in CORPORA}
        notes = [text for part in parts_of("ccks2017", args.folder).values() for text, _ in part]
    corpora = {name: parts.get(args.part) or parts["dev"] for name, parts in splits.items()}
    records = srsly.read_jsonl(shipped("assets") / "sample.jsonl")
    registers, sample = {r["text"]: r["register"] for r in records}, sample_texts(args.part)
    by_register = defaultdict(list)
    for text, gold in sample:
        by_register[f"sample, {registers[text]}"].append((text, gold))
    rows = [
        [name, *percentages(scores(nlp, texts))] for name, texts in (corpora | by_register).items()
    ]
    print_table(["Corpus", "Precision", "Recall", "F1"], rows)
    by_label = scores(nlp, sample)["ents_per_type"].items()
    print_table(
        ["Sample", "Precision", "Recall", "F1"], [[k, *percentages(v, "")] for k, v in by_label]
    )
    texts = [text for each in (*corpora.values(), sample) for text, _ in each[:200]]
    print_table(["Form", "Texts with the same entities", "Entities"], agreement(nlp, texts))
    print(f"发热, 咳嗽, 恶心 and 乏力 in a SYMPTOM, in CCKS2017: {symptom_share(nlp, notes):.1%}")


if __name__ == "__main__":
    main()
