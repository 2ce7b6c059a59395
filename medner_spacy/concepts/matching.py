"""Finding the one concept that a mention surely names."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..schema.roles import Role, role_of
from ..schema.vocabulary import Concept
from .names import is_typing_error, name_key, name_keys, plainer_forms, sound_key, usual_spelling

# Longer mentions are runs of text, and no names.
LONGEST_MENTION = 60
_SHORTEST_MISTYPED = 3
# After a site, any other abbreviation is seldom the one that the vocabulary has.
_IMAGING = ("ct", "cta", "dr", "dsa", "mri", "mra", "tcd")
# The words of wording.toml that may be left out of each role's mentions.
_KINDS = {
    Role.DIAGNOSIS: "diagnosis",
    Role.SYMPTOM: "symptom",
    Role.FINDING: "symptom",
    Role.MEDICINE: "medicine",
    Role.TEST: "test",
    Role.TREATMENT: "treatment",
}
# A name of one of these roles may be used under another, as 贫血 is a diagnosis or a sign.
_CONDITIONS = (Role.SYMPTOM, Role.DIAGNOSIS, Role.FINDING, Role.FEELING)
_UNLINKED = (Role.DOSE, Role.DEMOGRAPHIC, Role.IDENTIFIER, Role.WORDING)


class Link(NamedTuple):
    """`code` is empty if the mention has a site that the concept lacks, and so another code."""

    concept: Concept
    code: str


class Matcher:
    """Of concepts that share a name, the mention's label decides, and then their order.

    A concept with no label serves any mention.
    """

    def __init__(self, concepts: Iterable[Concept]) -> None:
        concepts = list(concepts)
        names = [name for concept in concepts for name in concept.names]
        owners = [concept for concept in concepts for _ in concept.names]
        self._by_key: dict[str, list[Concept]] = {}
        for key, concept in zip(name_keys(names), owners, strict=True):
            self._by_key.setdefault(key, []).append(concept)

    @cached_property
    def _respelt(self) -> dict[str, str]:
        return {usual: key for key in self._by_key if (usual := usual_spelling(key)) != key}

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        by_sound: dict[str, list[str]] = {}
        for key in self._by_key:
            if len(key) >= _SHORTEST_MISTYPED:
                by_sound.setdefault(sound_key(key), []).append(key)
        return by_sound

    def link(self, mention: str, label: str) -> Link | None:
        role = role_of(label)
        if role in _UNLINKED or len(mention) > LONGEST_MENTION:
            return None
        key = name_key(mention)
        if concept := self._named(key, label):
            return Link(concept, concept.code)
        forms = [key]
        for form in self._forms(key, role):
            forms.append(form)
            concept = self._named(form, label) or self._named(self._respelt.get(form), label)
            # 甘草合剂 is a medicine of its own, and no form of the herb.
            if concept and (role is not Role.MEDICINE or _distance(label, concept.label) != 1):
                return Link(concept, concept.code)
        for form in dict.fromkeys(forms):
            if concept := self._mistyped(form, label):
                return Link(concept, concept.code)
        # The plainest form may have lost the very word that follows the site.
        links = (self._without_site(form, label) for form in dict.fromkeys(forms[-2:]))
        return next(filter(None, links), None) if role in _KINDS else None

    def _forms(self, key: str, role: Role | None) -> Iterator[str]:
        yield usual_spelling(key)
        for form in plainer_forms(key, _KINDS.get(role, "") if role else ""):
            yield form
            yield usual_spelling(form)

    def _named(self, key: str | None, label: str) -> Concept | None:
        concepts = self._by_key.get(key) if key else None
        if not concepts:
            return None
        distances = [_distance(label, concept.label) for concept in concepts]
        nearest = min(distances)
        return concepts[distances.index(nearest)] if nearest < _UNRELATED else None

    def _mistyped(self, key: str, label: str) -> Concept | None:
        if key in self._by_key:
            return None
        alike = [
            name for name in self._by_sound.get(sound_key(key), ()) if is_typing_error(key, name)
        ]
        found = {self._named(name, label) for name in alike} - {None}
        return found.pop() if len(found) == 1 else None

    def _without_site(self, key: str, label: str) -> Link | None:
        """胃窦腺癌 is 胃腺癌, and failing that, 左膝软组织损伤 is at least 软组织损伤."""
        for cut in range(len(key) - 1, 0, -1):
            site, rest = self._site(key[:cut]), key[cut:]
            if site is None:
                continue
            for wider in self._wider_sites(site):
                if concept := self._named(wider + rest, label):
                    return Link(concept, concept.code)
        for cut in range(1, len(key) - 1):
            is_ambiguous = key[cut:].isascii() and key[cut:] not in _IMAGING
            if (
                not is_ambiguous
                and self._site(key[:cut])
                and (concept := self._named(key[cut:], label))
            ):
                return Link(concept, "")
        return None

    def _site(self, key: str) -> Concept | None:
        return (
            self._named(key, "BODY")
            or self._named(key.removesuffix("部"), "BODY")
            or self._named(f"{key}部", "BODY")
        )

    def _wider_sites(self, site: Concept) -> Iterator[str]:
        """Its other names, and then those of the part that it lies in."""
        yield from map(name_key, site.names)
        if broader := self._named(name_key(site.broader), "BODY"):
            yield from map(name_key, broader.names)


_UNRELATED = 4


@lru_cache(maxsize=4096)
def _distance(label: str, concepts_label: str) -> int:
    role, other = role_of(label), role_of(concepts_label)
    if not concepts_label or label == concepts_label:
        return 0
    if other is None:
        return _UNRELATED
    if role == other:
        return 1
    if role in _CONDITIONS and other in _CONDITIONS:
        return 2
    # A label of the user's own may stand for anything.
    return 3 if role is None else _UNRELATED
