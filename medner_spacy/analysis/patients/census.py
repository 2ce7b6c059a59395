"""How many patients have what. The columns and their units are chosen from this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ...concepts.names import name_key
from ...schema.roles import Role, role_of
from .claims import YES, claim_of
from .facts import Evidence, Passage
from .naming import Kind, Name, naming_of
from .readings import DIASTOLIC, PRESSURE, SYSTOLIC, readings_of

# Plain values, so that Spark can count them: the aspect, the name's kind and key, a text, a number.
Sign: TypeAlias = tuple[str, str, str, str, float]
_WRITTEN, _SHOWN, _LABEL, _ALIAS = "written", "shown", "label", "alias"
_ANSWERED, _AFFIRMED, _NUMBER, _WORD = "answered", "affirmed", "number", "word"
_MEASURED, _UNASSESSED = "measured", "unassessed"


def signs_of(passages: Iterable[Passage]) -> set[Sign]:
    """All that one patient adds to the census."""
    signs: set[Sign] = set()
    for passage in passages:
        for position, fact in enumerate(passage.facts):
            if not (naming := naming_of(*fact.term)):
                continue
            kind, key = naming.name
            if fact.text != naming.shown:
                signs.add((_WRITTEN, kind, key, fact.text, 0))
            signs.add((_SHOWN, kind, key, naming.shown, 0))
            signs.add((_LABEL, kind, key, fact.label, 0))
            if naming.wider or len(naming.same) > 1:
                signs.update((_ALIAS, *other, "", 0) for other in naming.same | naming.wider)
            if not fact.assertion:
                signs.add((_UNASSESSED, kind, "", "", 0))
            evidence = Evidence(passage, position, fact)
            if kind is Kind.TEST:
                for test, reading in readings_of(key, evidence).items():
                    signs.add((_MEASURED, kind, key, "", 0))
                    if reading.is_exact and reading.low is not None:
                        signs.add((_NUMBER, kind, test, reading.unit, reading.low))
                    else:
                        signs.add((_WORD, kind, test, "", 0))
            elif answer := claim_of(evidence)[0]:
                signs.add((_AFFIRMED if answer == YES else _ANSWERED, kind, key, "", 0))
    return signs


class Census:
    def __init__(self, patients: Mapping[Sign, int]) -> None:
        # Most names are seen once, and there may be a great many, so each has just one list.
        self._patients, self._signs = patients, defaultdict[Name, list[Sign]](list)
        # Sorted, so that ties fall the same way wherever the signs were counted.
        for sign in sorted(patients):
            _, kind, key, _, _ = sign
            self._signs[Name(Kind(kind), key)].append(sign)
        aspects = {aspect for aspect, *_ in patients}
        self.is_assessed, self.has_results = _UNASSESSED not in aspects, _MEASURED in aspects

    def _of(self, aspect: str, name: Name) -> Counter[tuple[str, float]]:
        """How many patients have each text and number."""
        signs = self._signs.get(name, ())
        return Counter({sign[3:]: self._patients[sign] for sign in signs if sign[0] == aspect})

    def _commonest(self, aspect: str, name: Name) -> str:
        return next((text for (text, _), _ in self._of(aspect, name).most_common(1)), name.key)

    def shown(self, name: Name) -> str:
        return self._commonest(_SHOWN, name)

    def patients(self, name: Name) -> int:
        """About how many have a finding of that name."""
        return self._of(_LABEL, name).total() or self._of(_ALIAS, name).total()

    def names(self) -> list[Name]:
        return sorted(
            {Name(Kind(k), key) for aspect, k, key, *_ in self._patients if aspect == _LABEL}
        )

    def written_as(self, text: str) -> list[Name]:
        wanted = name_key(text)
        return sorted(
            Name(Kind(kind), key)
            for aspect, kind, key, spelling, _ in self._patients
            if aspect == _WRITTEN and name_key(spelling) == wanted
        )

    def values(self, name: Name) -> Counter[tuple[str, float]]:
        """How many patients have each unit and value."""
        return self._of(_NUMBER, name)

    def has_words(self, name: Name) -> bool:
        """Whether some result is no plain number."""
        return bool(self._of(_WORD, name))

    def is_measured(self, name: Name) -> bool:
        keys = (SYSTOLIC, DIASTOLIC) if name.key == PRESSURE else (name.key,)
        tests = [Name(name.kind, key) for key in keys]
        return any(self.values(test) or self.has_words(test) for test in tests)

    def commonest(self) -> dict[Role | None, list[Name]]:
        """For each role, by the patients who have it. A test needs a result."""

        def rank(name: Name) -> tuple[int, int]:
            has = self._of(_MEASURED if name.kind is Kind.TEST else _AFFIRMED, name)
            return has.total(), self._of(_ANSWERED, name).total()

        by_role = defaultdict(list)
        ranks = {name: rank(name) for name in self.names()}
        for name in sorted(ranks, key=ranks.__getitem__, reverse=True):
            if any(ranks[name]):
                role = role_of(self._commonest(_LABEL, name))
                by_role[Role.TEST if name.kind is Kind.TEST else role].append(name)
        return by_role
