"""From the names that a user typed, or else from the census, to the table's columns."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import NamedTuple

from ...concepts.matching import Matcher
from ...schema.roles import Role
from ...schema.vocabulary import concepts
from ...text.folding import fold
from ...util.errors import MednerError, Warn
from ...util.wording import quoted
from .census import Census
from .claims import Status, is_allergy
from .measures import PICKS, Measure
from .naming import Kind, Name, concept_of, kind_of, naming_of, narrower_than, standard
from .readings import DIASTOLIC, PRESSURE, SYSTOLIC

MAX_NAMES = 500
# How many columns each role gets if the user names none. None is for labels of the user's own.
_COMMONEST = {
    Role.DIAGNOSIS: 10,
    Role.SYMPTOM: 10,
    Role.HABIT: 3,
    Role.MEDICINE: 10,
    Role.TREATMENT: 5,
    Role.TEST: 10,
    None: 10,
}
_LINKED_LABELS = ("DISEASE", "SYMPTOM", "DRUG", "TEST", "TREATMENT")
_PRESSURES = {SYSTOLIC: "systolic", DIASTOLIC: "diastolic"}
# The linker leaves these out, so a heading that has them would claim too much.
_QUALIFIED = re.compile("^[左右双]|[级期]$|术后$")
# A column of these says nothing: signs that need a site, and what drugs are dissolved in.
_UNINFORMATIVE = ("肿大", "增大", "充血", "抵抗", "氯化钠", "葡萄糖氯化钠")
_ALWAYS_THERE = ("age", "sex", "gender", "年龄", "性别", "allergies", "过敏史")


class Wish(NamedTuple):
    """One name of `--columns`, as in 血糖:highest or 白蛋白:DRUG."""

    typed: str
    pick: str
    kind: Kind | None


def wishes_of(columns: Sequence[str], pick: str) -> list[Wish]:
    if pick not in PICKS:
        raise MednerError(f"--value takes one of {', '.join(PICKS)}.")
    if len(columns) > MAX_NAMES:
        raise MednerError(f"--columns: past the limit of {MAX_NAMES} names.")
    return list(dict.fromkeys(_wish(column.strip(), pick) for column in columns))


def _wish(column: str, pick: str) -> Wish:
    name, colon, suffix = column.replace("：", ":").rpartition(":")
    if colon and fold(suffix.strip()) in PICKS:
        return Wish(name.strip(), fold(suffix.strip()), Kind.TEST)
    if colon and (kind := kind_of(suffix.strip())) not in (None, Kind.OTHER):
        return Wish(name.strip(), pick, kind)
    return Wish(column, pick, None)


def commonest_topics(census: Census, pick: str, warn: Warn) -> list[Status | Measure]:
    ranked, topics = census.commonest(), list[Status | Measure]()
    for role, limit in _COMMONEST.items():
        informative = [name for name in ranked[role] if name.key not in _UNINFORMATIVE]
        names = (name for name in informative if not _is_covered(name, informative))
        for name in islice(names, limit):
            if name.kind is Kind.TEST:
                topics += _measures(census.shown(name), name, pick, census, warn)
            else:
                topics.append(_status(census.shown(name), name))
    return topics


def _is_covered(name: Name, others: Sequence[Name]) -> bool:
    """Whether another column has it anyway."""
    if name.key in _PRESSURES:
        return Name(Kind.TEST, PRESSURE) in others
    naming = naming_of("DISEASE", name.key, None, None) if name.kind is Kind.CONDITION else None
    return bool(naming and is_allergy(naming))


def wished_topics(wishes: Sequence[Wish], census: Census, warn: Warn) -> list[Status | Measure]:
    topics: list[Status | Measure] = []
    for wish in wishes:
        if fold(wish.typed) in _ALWAYS_THERE:
            continue
        name, heading = _named(wish, census, warn)
        members = [name, *narrower_than(name)]
        measured = [test for test in members if name.kind is Kind.TEST and census.is_measured(test)]
        if name not in measured:
            topics.append(_status(heading, name))
        for test in measured:
            if test == name or not _is_covered(test, measured):
                shown = heading if test == name else census.shown(test)
                topics += _measures(shown, test, wish.pick, census, warn)
        if not any(map(census.patients, members)) and not measured:
            warn(f"{heading}: no finding has this name, or a narrower one.")
        elif name.kind is Kind.TEST and not census.has_results:
            warn(f"{heading}: no test has a result. Was medner_details in the pipeline?")
    return topics


def _status(heading: str, name: Name) -> Status:
    return Status(heading, frozenset([name]), frozenset(narrower_than(name)))


def _measures(heading: str, name: Name, pick: str, census: Census, warn: Warn) -> Iterator[Measure]:
    halves = {key: f"{heading} {half}" for key, half in _PRESSURES.items()}
    for key, title in (halves if name.key == PRESSURE else {name.key: heading}).items():
        test = Name(Kind.TEST, key)
        measure = Measure(title, key, pick, census.values(test), census.has_words(test))
        if measure.units.apart:
            warn(
                f"{title}: values in {', '.join(measure.units.apart)} have no exact conversion to "
                f"{measure.units.unit}, and are in the column “as written”."
            )
        if measure.columns:
            yield measure


def _named(wish: Wish, census: Census, warn: Warn) -> tuple[Name, str]:
    """The name that the user means, and its heading. The findings decide between two."""
    typed, kinds = wish.typed, [wish.kind] if wish.kind else list(Kind)
    spelt = [standard(kind, typed) for kind in kinds]
    exact = [name for name in spelt if census.patients(name) or concept_of(name.kind, typed)]
    found = exact or [n for n in [*census.written_as(typed), *_linked(typed)] if n.kind in kinds]
    if not found:
        close = get_close_matches(typed, [census.shown(name) for name in census.names()], 5, 0.5)
        raise MednerError(
            f"--columns: {quoted(typed)} is no {wish.kind or 'concept'} that the vocabulary or the "
            f"findings have.{' Did you mean ' + ', '.join(close) + '?' if close else ''}"
        )
    name = max(found, key=lambda n: sum(map(census.patients, [n, *narrower_than(n)])))
    if others := {other.kind for other in exact if other != name and census.patients(other)}:
        warn(
            f"{typed} is taken as a {name.kind}, and is also a {' and a '.join(sorted(others))}. "
            f"To choose, add a label, as in {typed}:DRUG."
        )
    concept = concept_of(name.kind, name.key)
    shown = concept.name if concept else typed if exact else census.shown(name)
    if exact and not _QUALIFIED.search(typed):
        return name, typed
    if shown != typed:
        warn(f"{typed} is taken as {shown}.")
    return name, shown


@cache
def _matcher() -> Matcher:
    return Matcher(concepts())


def _linked(typed: str) -> list[Name]:
    links = filter(None, (_matcher().link(typed, label) for label in _LINKED_LABELS))
    return [standard(kind, c.name) for c, _ in links if (kind := kind_of(c.label))]
