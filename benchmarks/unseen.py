"""Score a model with our labels on corpora it never saw: python -m benchmarks.unseen MODEL"""

from collections.abc import Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import srsly
from spacy.language import Language

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.schema.gold import Entity, entities_of
from medner_spacy.training.corpus_files import GoldText
from scripts.public_corpora import fetch, parts_of, read_catalogue

from .arguments import corpus_parser
from .timing import print_table

# Each corpus draws its own lines between labels, so both sides are merged into three groups:
# findings, medicines and procedures.
GROUPS = {
    "ours": (
        "DISEASE SYMPTOM FINDING SYNDROME EMOTION TONGUE PULSE",
        "DRUG HERB FORMULA",
        "TEST TREATMENT THERAPY",
    ),
    "cmeee": ("dis sym", "dru", "pro ite"),
    "diakg": ("Disease Symptom ADE", "Drug", "Test Test_items Treatment Operation"),
    "tcm_literature": (
        "临床表现 中医诊断 西医诊断 中医证候",
        "中药 方剂",
        "中医治则 中医治疗 西医治疗 其他治疗",
    ),
}
# CHIP-CDEE marks these even when they are normal.
BODILY_FUNCTIONS = (
    "精神 神志 睡眠 食欲 胃纳 饮食 进食 大便 小便 大小便 二便 月经 体重 体力 一般情况"
)
STATUSES = {"否定": "negated", "不确定": "uncertain"}


class Scores(NamedTuple):
    """`overlap_recall` counts a gold span that any span of its group overlaps."""

    precision: float
    recall: float
    f1: float
    overlap_recall: float


def grouped(entities: list[Entity], corpus: str) -> set[Entity]:
    group_of = {
        label: group for group, labels in enumerate(GROUPS[corpus]) for label in labels.split()
    }
    return {Entity(a, b, str(group_of[label])) for a, b, label in entities if label in group_of}


def scores(nlp: Language, texts: list[GoldText], corpus: str) -> Scores:
    n_found = n_gold = n_exact = n_overlapped = 0
    for doc, (_, gold) in zip(nlp.pipe(text for text, _ in texts), texts, strict=True):
        found, wanted = grouped(entities_of(doc.ents), "ours"), grouped(gold.entities, corpus)
        n_found += len(found)
        n_gold += len(wanted)
        n_exact += len(found & wanted)
        for start, end, group in wanted:
            n_overlapped += any(e.label == group and e.start < end and start < e.end for e in found)
    f1 = 2 * n_exact / (n_found + n_gold)
    return Scores(n_exact / n_found, n_exact / n_gold, f1, n_overlapped / n_gold)


def cdee_records(folder: str, part: str) -> list[dict]:
    """Every fifth record is for tuning."""
    corpus = read_catalogue(Path(__file__).with_name("sources.toml"))["chip_cdee"]
    records = srsly.read_json(fetch(corpus, folder) / corpus.files[0])
    return [record for record in records if part == "test" or record["id"] % 5 == 0]


def cdee_findings(record: dict) -> Iterator[tuple[int, int, str | None]]:
    """The findings that can be placed without doubt, each with its status."""
    statuses: dict[str, set[str | None]] = {}
    for event in record["event"]:
        statuses.setdefault(event["core_name"], set()).add(STATUSES.get(event["tendency"]))
    for name, found in statuses.items():
        if record["text"].count(name) == len(found) == 1 and name not in BODILY_FUNCTIONS.split():
            start = record["text"].index(name)
            yield start, start + len(name), found.pop()


def cdee_scores(nlp: Language, records: list[dict]) -> tuple[int, float, float]:
    """How many findings there are, the share that is met, and of those the share rightly judged."""
    labels, total, judgements = GROUPS["ours"][0].split(), 0, []
    for doc, record in zip(nlp.pipe(r["text"] for r in records), records, strict=True):
        spans = [span for span in doc.ents if span.label_ in labels]
        for start, end, status in cdee_findings(record):
            total += 1
            span = next((s for s in spans if s.start_char < end and start < s.end_char), None)
            if span is not None:
                ours = span._.assertion if span._.assertion in STATUSES.values() else None
                judgements.append(ours == status)
    return total, len(judgements) / total, fmean(judgements)


def main() -> None:
    args = corpus_parser(__doc__).parse_args()
    nlp = load_pipeline(args.model)
    with redirect_stdout(StringIO()):
        corpora = {
            name: parts_of(name, args.folder)[args.part] for name in ("diakg", "tcm_literature")
        }
        if args.part == "test":
            # Only CMeEE's dev set is public, so it is never tuned on.
            corpora["cmeee"] = parts_of("cmeee", args.folder)["dev"]
        records = cdee_records(args.folder, args.part)
    results = {name: scores(nlp, texts, name) for name, texts in corpora.items()}
    results["Mean"] = Scores(*map(fmean, zip(*results.values(), strict=True)))
    rows = [[name, *(f"{100 * value:.1f}" for value in each)] for name, each in results.items()]
    print_table(["Corpus", "Precision", "Recall", "F1", "Recall by overlap"], rows)
    total, met, right = cdee_scores(nlp, records)
    print(f"CHIP-CDEE: {met:.1%} of {total:,} findings are met, {right:.1%} with the right status")


if __name__ == "__main__":
    main()
