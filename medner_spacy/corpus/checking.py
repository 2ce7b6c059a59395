"""`medner check`: what a corpus holds, and what in it would mislead training or a score."""

import difflib
import re
import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from ..schema.gold import longest_first
from ..util.wording import counted, quoted
from .loading import Corpus, load
from .options import CorpusOptions
from .records import Annotated, Place, label_key, split_named_in, without_spaces
from .splitting import PARTS

Splits = dict[str, list[Annotated]]

_MAX_EXAMPLES = 15
_MIN_NAME_SIMILARITY = 0.83
# With more labels than this the wrong field was read as the label, and comparing pairs is slow.
_MAX_NAMES_COMPARED = 300
_SHARED_PATIENTS = "Patients in more than one split"


def check(sources: Sequence[Path], reading: CorpusOptions | None = None) -> Iterator[str]:
    """The lines of the report. Misplaced spans are listed, however many there are."""
    corpus = load(sources, replace(reading or CorpusOptions(), max_set_aside=100))
    splits = _splits(corpus)
    texts = corpus.texts
    yield from corpus.report.lines()
    yield from ["", *_size_table(splits), "", *_label_table(splits)]
    sections = {
        "Labels that the training data lacks": _untrained_labels(splits),
        "Texts in more than one split": _shared(splits, lambda text: without_spaces(text.text)),
        _SHARED_PATIENTS: _shared(splits, lambda text: text.patient),
        "Label names that look alike": _similar_names(texts),
        "Mentions labelled in different ways": _inconsistent_mentions(texts),
    }
    for title, findings in sections.items():
        count = f"{len(findings):,}" if findings else "none"
        yield f"\n{title}: {_qualified(count, texts) if title == _SHARED_PATIENTS else count}"
        yield from (f"  {finding}" for finding in findings[:_MAX_EXAMPLES])
        if len(findings) > _MAX_EXAMPLES:
            yield f"  and {len(findings) - _MAX_EXAMPLES:,} more"


def _qualified(count: str, texts: list[Annotated]) -> str:
    """A count of patients holds only for the records that name theirs."""
    unnamed = sum(not text.patient for text in texts)
    if not unnamed:
        return count
    if unnamed == len(texts):
        return "could not tell, as no record has a patient id (patient_id, 住院号, 病案号, ...)"
    doubt = f"could not tell for {unnamed:,} of {len(texts):,} records, which have no patient id"
    return doubt if count == "none" else f"{count}, and {doubt}"


def _splits(corpus: Corpus) -> Splits:
    """Each source is a split, unless the names in it say train, dev or test."""
    splits: Splits = defaultdict(list)
    for source, texts in corpus.by_source.items():
        for text in texts:
            name = split_named_in(text.place.file.removeprefix(source.as_posix()))
            splits[str(source / name if name else source)].append(text)
    return splits


def _size_table(splits: Splits) -> list[str]:
    rows = [
        ["", "records", "characters", "median", "longest", "no spans", "overlapping", "unknown"]
    ]
    for name, texts in splits.items():
        lengths = [len(text.text) for text in texts]
        numbers = [
            len(texts),
            sum(lengths),
            statistics.median_low(lengths),
            max(lengths),
            sum(not text.entities for text in texts),
            sum(len(longest_first(text.entities)[1]) for text in texts),
            sum(bool(text.unknown) for text in texts),
        ]
        rows.append([name, *(f"{number:,}" for number in numbers)])
    return _aligned(rows)


def _label_counts(texts: list[Annotated]) -> Counter[str]:
    return Counter(entity.label for text in texts for entity in text.entities)


def _label_table(splits: Splits) -> list[str]:
    lengths = defaultdict(list)
    for text in (text for texts in splits.values() for text in texts):
        for start, end, label in text.entities:
            lengths[label].append(end - start)
    counts = [_label_counts(texts) for texts in splits.values()]
    rows = [["label", *(Path(name).name or name for name in splits), "median length", "longest"]]
    for label in sorted(lengths, key=lambda label: (-len(lengths[label]), label)):
        numbers = [*(count[label] for count in counts), statistics.median_low(lengths[label])]
        rows.append([label, *(f"{number:,}" for number in (*numbers, max(lengths[label])))])
    return _aligned(rows)


def _aligned(rows: list[list[str]]) -> list[str]:
    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in cell)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *numbers in rows:
        cells = (number.rjust(n + 2) for number, n in zip(numbers, widths[1:], strict=True))
        lines.append(name + " " * (widths[0] - width(name)) + "".join(cells))
    return lines


def _untrained_labels(splits: Splits) -> list[str]:
    counts = {name: _label_counts(texts) for name, texts in splits.items()}
    trained = [count for name, count in counts.items() if PARTS[0] in Path(name).name.lower()]
    return [
        f"{quoted(label)}: {counted(number, 'span')} in {name}"
        for name, count in counts.items()
        for label, number in count.items()
        if trained and not any(label in train for train in trained)
    ]


def _shared(splits: Splits, key_of: Callable[[Annotated], str | None]) -> list[str]:
    places: dict[str, dict[str, Place]] = defaultdict(dict)
    for name, texts in splits.items():
        for text in texts:
            if key := key_of(text):
                places[key].setdefault(name, text.place)
    return [
        f"{quoted(key, 20)}: {'; '.join(map(str, found.values()))}"
        for key, found in places.items()
        if len(found) > 1
    ]


def _similar_names(texts: list[Annotated]) -> list[str]:
    counts = _label_counts(texts)
    plain = {
        label: re.sub(r"[\W_和与及]", "", label_key(label))
        for label, _ in counts.most_common(_MAX_NAMES_COMPARED)
    }
    return [
        f"{quoted(one)} ({counts[one]:,}) and {quoted(other)} ({counts[other]:,})"
        for one, other in combinations(plain, 2)
        if difflib.SequenceMatcher(None, plain[one], plain[other]).ratio() >= _MIN_NAME_SIMILARITY
    ]


def _inconsistent_mentions(texts: list[Annotated]) -> list[str]:
    """Those with the most spans outside their usual label come first."""
    places: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for text in texts:
        for start, end, label in text.entities:
            places[text.text[start:end]][label].append(text.place)
    findings = []
    for mention, by_label in places.items():
        if len(by_label) > 1:
            usual, *others = sorted(by_label, key=lambda label: -len(by_label[label]))
            counts = ", ".join(f"{label} {len(by_label[label]):,}" for label in (usual, *others))
            line = f"{quoted(mention)}: {counts} (see {by_label[others[-1]][0]})"
            findings.append((-sum(len(by_label[label]) for label in others), line))
    return [line for _, line in sorted(findings)]
