"""`medner distil`: teachers tag raw text, and a fast model learns from that and from the gold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..io.notes import Notes
from ..io.outputs import staged
from ..io.reading import NOTE_SUFFIXES, TableOptions
from ..io.sources import found_sources
from ..text.folding import fold
from ..util.errors import MednerError
from .corpus_files import GoldText, labels_in, read_texts, repeated, write_texts
from .run import MODEL_FOLDERS, model_guard, train_model
from .teaching import completed, labels_known, load_teacher, unannotated

# The gold is repeated until it has this many characters for each one of the raw text.
GOLD_SHARE = 0.5
# More than the default run can read once.
MOST_RAW_CHARACTERS = 20_000_000
LONGEST_TEXT = 1_000_000
# Texts that share a stretch of this many characters count as copies.
SHARED_STRETCH = 30


def distil(
    train_path: Path,
    dev_path: Path,
    raw: Iterable[str],
    output: Path,
    *,
    teachers: Sequence[str] = (),
    ensemble: int = 3,
    raw_files: Sequence[Path] = (),
    held_out: Sequence[Path] = (),
    overwrite: bool = False,
    **options: Any,
) -> Path:
    """With no `teachers`, it first trains `ensemble` of them. `options` are as for training."""
    gold, unseen = read_texts(train_path), [dev_path, *held_out]
    # `medner convert` writes a split's parts side by side.
    if (test_path := dev_path.with_name("test.spacy")).exists():
        unseen.append(test_path)
    texts = without_copies(raw, [text for path in unseen for text in read_texts(path)])
    if not texts:
        raise MednerError("There is no raw text left without the copies of dev and test texts.")
    others = [*teachers, *map(str, raw_files), options.get("config"), options.get("base")]
    guard = model_guard([train_path, *unseen], others, overwrite)
    with staged(output, guard, MODEL_FOLDERS) as scratch:
        folder = scratch.with_name("work")
        for seed in range(0 if teachers else ensemble):
            print(f"Teacher {seed + 1} of {ensemble}", flush=True)
            seeded = options | {
                "overrides": options.get("overrides", {}) | {"system.seed": seed + 1}
            }
            best = train_model(train_path, dev_path, folder / str(seed), **seeded)
            teachers = [*teachers, str(best)]
        pipelines = list(map(load_teacher, teachers))
        labels = labels_in(gold).intersection(*map(labels_known, pipelines))
        if not labels:
            raise MednerError(f"{train_path} and the teachers have no label in common.")
        mixed = with_gold(
            taught(pipelines, texts, labels), list(completed(pipelines, gold, labels))
        )
        write_texts(mixed, folder / "train.spacy")
        best = train_model(folder / "train.spacy", dev_path, scratch, **options)
    return output / best.name


def taught(teachers: Sequence[Language], raw: list[str], labels: frozenset[str]) -> list[GoldText]:
    print(f"Tagging {sum(map(len, raw)):,} characters", flush=True)
    # Texts of one length waste nothing on a transformer's padding.
    order = sorted(range(len(raw)), key=lambda index: len(raw[index]))
    tagged = completed(teachers, [unannotated(raw[index]) for index in order], labels)
    by_index = dict(zip(order, tagged, strict=True))
    return [by_index[index] for index in range(len(raw))]


def with_gold(taught_texts: list[GoldText], gold: list[GoldText]) -> list[GoldText]:
    return [*repeated(gold, taught_texts, GOLD_SHARE), *taught_texts]


def read_raw(inputs: Sequence[Path], options: TableOptions) -> list[str]:
    with found_sources(inputs, print, NOTE_SUFFIXES) as sources:
        notes = Notes(sources, options, LONGEST_TEXT, print)
        if notes.survey.characters > MOST_RAW_CHARACTERS:
            raise MednerError(
                f"The raw text is past the limit of {MOST_RAW_CHARACTERS:,} characters. "
                "Give a random part of it; a few million are enough."
            )
        return [note.text for note in notes]


def without_copies(texts: Iterable[str], held_out: Sequence[GoldText]) -> list[str]:
    """Each text once, unless it is blank, or it is or shares a long stretch with a held-out one."""

    def stretches(text: str) -> set[str]:
        plain = "".join(filter(str.isalnum, fold(text)))
        return {
            plain[i : i + SHARED_STRETCH] for i in range(max(1, len(plain) - SHARED_STRETCH + 1))
        }

    known = set().union(*(stretches(text) for text, _ in held_out))
    return [
        text for text in dict.fromkeys(texts) if text.strip() and known.isdisjoint(stretches(text))
    ]
