"""The openly licensed material that shipped weights are made from."""

import csv
import io
import tempfile
import tomllib
from pathlib import Path

from medner_spacy.annotation import Entity, Gold
from medner_spacy.textfiles import read_text
from medner_spacy.training.corpus_files import GoldText, read_texts
from medner_spacy.training.distillation import without_copies

from .public_corpora import fetch, read_catalogue, write_split

ROOT = Path(__file__).parent.parent
OPEN_TEXTS = read_catalogue(Path(__file__).with_name("open_texts.toml"))
LABELS = tomllib.loads(read_text(Path(__file__).with_name("open_labels.toml")))


def own_terms() -> dict[str, list[str]]:
    files = sorted((ROOT / "assets" / "terms").glob("*.txt"))
    return {file.stem: read_text(file).split() for file in files}


def thuocl_terms(folder: str) -> list[str]:
    file = fetch(OPEN_TEXTS["lexicon"], folder) / "THUOCL_medical.txt"
    return [line.split()[0] for line in read_text(file).splitlines() if line.strip()]


def parts_of(name: str, folder: str) -> dict[str, list[GoldText]]:
    """A public corpus's splits."""
    corpus = read_catalogue()[name]
    with tempfile.TemporaryDirectory() as scratch:
        write_split(corpus, fetch(corpus, folder), Path(scratch))
        return {path.stem: read_texts(path) for path in Path(scratch).glob("*.spacy")}


def with_our_labels(name: str, folder: str) -> dict[str, list[GoldText]]:
    """The same, relabelled as open_labels.toml says."""
    new_names, marks = LABELS[name]["labels"], frozenset(LABELS[name]["marks"].split())

    def renamed(entities: list[Entity]) -> list[Entity]:
        return sorted(
            {e._replace(label=new_names[e.label]) for e in entities if e.label in new_names}
        )

    return {
        part: [
            (text, Gold(renamed(g.entities), renamed(g.flat), g.unknown, marks))
            for text, g in texts
        ]
        for part, texts in parts_of(name, folder).items()
    }


def raw_texts(folder: str) -> list[str]:
    """Without those that cMedQANER's dev and test texts were taken from."""
    texts = []
    home = fetch(OPEN_TEXTS["unlabelled"], folder)
    for file in map(home.joinpath, OPEN_TEXTS["unlabelled"].files):
        if file.name.startswith("toyhom"):
            texts += read_text(file).splitlines()
        else:
            # The first column is a class.
            quote = '"' if file.name.startswith("cMedQA") else None
            rows = csv.reader(io.StringIO(read_text(file)), delimiter="\t", quotechar=quote)
            texts += [cell.strip() for row in rows for cell in row[1:]]
    forum = parts_of("cmedqaner", folder)
    return without_copies(texts, forum["dev"] + forum["test"])
