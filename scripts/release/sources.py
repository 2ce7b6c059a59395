"""The openly licensed text and term lists that shipped weights are made from."""

import csv
import io
import re
from functools import cache
from pathlib import Path

import srsly

from medner_spacy.io.decoding import read_text
from medner_spacy.training.distillation import without_copies

from ..public_corpora import fetch, parts_of, read_catalogue

CATALOGUE = read_catalogue(Path(__file__).with_name("sources.toml"))
# cEHRNER has 上 for most 下. These are the places where only 下 makes sense.
_LOST_BELOW = re.compile(
    "(?<=[麻醉镜导突皮肋膈颌腋舌])上(?![皮段部端叶缘肢腹方])|上(?=降|一步|地|床|咽|垂|坠|蹲)|(?<=[如以])上(?=[:：])"
)


@cache
def open_texts(folder: str) -> dict[str, list[str]]:
    """By kind. The public labels are not used, and nor is any text of cMedQANER's dev and test."""
    home = fetch(CATALOGUE["unlabelled"], folder)
    notes, posts, formulas = (parts_of(n, folder) for n in ("cehrner", "cmedqaner", "tcm_formulas"))
    searches = [
        row for name in ("dev", "test") for row in srsly.read_jsonl(home / f"cMedIR_{name}.json")
    ]
    consultations = list(csv.reader(io.StringIO(read_text(home / "toyhom_sample.csv"))))[1:]
    kinds = {
        "notes": [text for part in notes.values() for text, _ in part],
        "posts": [text for text, _ in posts["train"]],
        "formulas": [text for part in formulas.values() for text, _ in part],
        "criteria": _cells_after_first(home / "cMedTC_train.txt"),
        "queries": _cells_after_first(home / "cMedQQ_train.txt") + [s["query"] for s in searches],
        "titles": [page["title"] for search in searches for page in search["documents"]],
        "consultations": read_text(home / "toyhom_internal_medicine.txt").splitlines()
        + [cell for row in consultations for cell in row[2:]],
    }
    held_out = posts["dev"] + posts["test"]
    return {kind: without_copies(map(str.strip, texts), held_out) for kind, texts in kinds.items()}


def _cells_after_first(path: Path) -> list[str]:
    return [cell for line in read_text(path).splitlines() for cell in line.split("\t")[1:]]


def repaired(note: str) -> str:
    """A note of cEHRNER, whose length stays the same. It has 叒 for white space."""
    return _LOST_BELOW.sub("下", note).replace("叒", " ")


def national_tables(folder: str) -> dict[str, list[list[str]]]:
    """Rows of a code and a name."""
    home = fetch(CATALOGUE["icd_nhsa"], folder)
    return {
        "diagnoses": _rows(home / "ZD_INFO.dat", " "),
        "operations": _rows(home / "SS_INFO.dat", " "),
    }


@cache
def reference_lists(folder: str) -> dict[str, list[str]]:
    thuocl, herbs = (fetch(CATALOGUE[name], folder) for name in ("lexicon", "herbs"))
    _, *herb_rows = _rows(herbs / "Chinese_herbal_pieces.tsv", "\t")
    return {
        "THUOCL": [row[0].strip() for row in _rows(thuocl / "THUOCL_medical.txt", "\t")],
        "herbs": [name for row in herb_rows for name in (row[1], *row[2].split("|")) if name],
        **{kind: [row[1] for row in rows] for kind, rows in national_tables(folder).items()},
    }


def _rows(path: Path, separator: str) -> list[list[str]]:
    return [line.split(separator) for line in read_text(path).splitlines() if line.strip()]
