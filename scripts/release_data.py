"""The labelled texts that the ready-trained model learns from."""

import random
from dataclasses import replace

import srsly

from medner_spacy.annotation import Entity, Gold, alternatives
from medner_spacy.training.corpus_files import GoldText, gold_text, sample_texts

from .open_data import ROOT, own_terms

TERMS = own_terms()
HARD_CASE_COPIES, HARD_CASE_SWAPS = 3, 20
# Where cMedQANER's label would surprise a clinician most.
CORRECTIONS = dict.fromkeys(["发烧", "发热", "低烧", "高烧"], "SYMPTOM")
FORMULA_PREFIXES = ["加味", "加味", "加减", "复方", "新加"]
FORMULA_ENDINGS = [*"汤汤汤汤汤方方方散散饮丸煎", "煎剂", "Ⅰ号方", "2号方"]
_LISTED = {label: set(terms) for label, terms in TERMS.items()}


def own_texts(rng: random.Random) -> list[GoldText]:
    texts = sample_texts("train")
    hard_cases = list(map(gold_text, srsly.read_jsonl(ROOT / "assets" / "hard_cases.jsonl")))
    swapped = [
        _with_other_medicines(text, gold, rng)
        for text, gold in texts * 2 + hard_cases * HARD_CASE_SWAPS
        if any(entity.label == "FORMULA" for entity in gold.flat)
    ]
    return texts + swapped + hard_cases * HARD_CASE_COPIES


def _with_other_medicines(text: str, gold: Gold, rng: random.Random) -> GoldText:
    copy, entities, position = "", [], 0
    for start, end, label in gold.flat:
        mention = text[start:end]
        if label == "FORMULA":
            mention = _formula_name(rng)
        elif label in ("HERB", "THERAPY"):
            mention = rng.choice(TERMS[label])
        copy += text[position:start] + mention
        entities.append(Entity(len(copy) - len(mention), len(copy), label))
        position = end
    return gold_text({"text": copy + text[position:], "label": entities})


def _formula_name(rng: random.Random) -> str:
    """Physicians keep naming new formulas, after what they do or what is in them."""
    aim, herbs = rng.choice(TERMS["THERAPY"]), rng.sample(TERMS["HERB"], 4)
    initials = "".join(herb[rng.choice([0, -1, -1])] for herb in herbs)
    stem = rng.choice(
        [
            aim,
            aim,
            aim + rng.choice(TERMS["THERAPY"])[:2],
            aim[rng.choice([0, 2]) :][:2] + rng.choice(TERMS["THERAPY"])[-2:],
            initials[: rng.randint(2, 4)],
            initials[:2] + aim[:2],
            initials[:2] + rng.choice(TERMS["FORMULA"])[:-1],
            herbs[0] + aim[-2:],
        ]
    )
    if rng.random() < 0.15:
        stem = rng.choice([*FORMULA_PREFIXES, rng.choice("王李张刘陈") + "氏"]) + stem
    return stem + rng.choice(FORMULA_ENDINGS)


def repaired(texts: list[GoldText]) -> list[GoldText]:
    """Flat entities only, with a coarse label settled where the term lists can."""

    def label_of(mention: str, label: str) -> str:
        listed = [name for name in alternatives(label) if mention in _LISTED.get(name, ())]
        return CORRECTIONS.get(mention, listed[0] if len(listed) == 1 else label)

    flats = [
        [e._replace(label=label_of(t[e.start : e.end], e.label)) for e in g.flat] for t, g in texts
    ]
    return [
        (t, replace(g, entities=flat, flat=flat)) for (t, g), flat in zip(texts, flats, strict=True)
    ]


def with_lost_characters(texts: list[GoldText], rng: random.Random) -> list[GoldText]:
    """cEHRNER has 上 for most 下, which cannot be undone. A third of its notes get either."""

    def varied(text: str) -> str:
        return "".join(rng.choice("上下") if c == "上" else c for c in text).replace("叒", " ")

    return [(text if i % 3 else varied(text), gold) for i, (text, gold) in enumerate(texts)]
