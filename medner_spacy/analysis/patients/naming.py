"""What a finding is a finding of, and which concepts lie under which."""

import re
from collections import defaultdict
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from ...concepts.names import name_key, name_keys
from ...schema.roles import Role, role_of
from ...schema.vocabulary import Concept, concepts
from ...util.collector import collector_paused


class Kind(StrEnum):
    """One name may be of several kinds: 白蛋白 is a test and a medicine."""

    CONDITION = "condition"
    TEST = "test"
    MEDICINE = "medicine"
    HABIT = "habit"
    TREATMENT = "treatment"
    PATHOGEN = "pathogen"
    OTHER = "other"


_KINDS: dict[Role | None, Kind] = {
    Role.DIAGNOSIS: Kind.CONDITION,
    Role.SYMPTOM: Kind.CONDITION,
    Role.FINDING: Kind.CONDITION,
    Role.FEELING: Kind.CONDITION,
    Role.TEST: Kind.TEST,
    Role.MEDICINE: Kind.MEDICINE,
    Role.HABIT: Kind.HABIT,
    Role.TREATMENT: Kind.TREATMENT,
    Role.PATHOGEN: Kind.PATHOGEN,
    None: Kind.OTHER,
}
_SIDE = re.compile("^([左右双两])侧?")
_SITE_JOINER = re.compile("[、，,及和与]+|(?<=部)(?=[左右双两])")
# Neighbouring regions share their 部, as in 头颈部 and 胸腰背部.
_REGION = "[头面颈肩胸背腰腹臀]|季肋|[肋骶]"
_REGIONS = re.compile(f"(?:{_REGION}){{2,}}部?")
# One word for two concepts.
_BOTH = {"烟酒": ("吸烟", "饮酒")}
# Whoever gave it up had the habit.
GIVEN_UP = {"戒烟": "吸烟", "戒酒": "饮酒"}


class Name(NamedTuple):
    """`key` is the `name_key` of the standard name or, failing that, of the mention."""

    kind: Kind
    key: str


class Naming(NamedTuple):
    """`same` has `name`, and others that say as much, as 疼痛 with the site 腹部 is 腹痛.

    `wider` are those that the finding implies, though its denial does not deny them.
    """

    name: Name
    shown: str
    same: frozenset[Name]
    wider: frozenset[Name]


@cache
def kind_of(label: str) -> Kind | None:
    """None for what has no column, such as a dose or a person's name."""
    return _KINDS.get(role_of(label))


@cache
def _vocabulary() -> dict[Name, Concept]:
    """By every name. A standard name comes before another concept's synonym."""
    known = [(kind, c) for c in concepts() if (kind := kind_of(c.label)) not in (None, Kind.OTHER)]
    with collector_paused():
        entries = [(kind, c.name, c) for kind, c in known if kind]
        entries += [(kind, name, c) for kind, c in known if kind for name in c.synonyms]
        keys = name_keys([name for _, name, _ in entries])
        named = [(Name(kind, key), c) for key, (kind, _, c) in zip(keys, entries, strict=True)]
        return dict(reversed(named))


def concept_of(kind: Kind, text: str) -> Concept | None:
    return _vocabulary().get(Name(kind, name_key(text)))


def standard(kind: Kind, text: str) -> Name:
    concept = concept_of(kind, text)
    return Name(kind, name_key(concept.name if concept else text) or text)


@cache
def _children() -> dict[Name, list[Name]]:
    children = defaultdict(list)
    for concept in concepts():
        if concept.broader and (kind := kind_of(concept.label)):
            children[standard(kind, concept.broader)].append(standard(kind, concept.name))
    return children


def narrower_than(name: Name) -> list[Name]:
    """At any depth. For a test these are the members of its panel, or its variants."""
    found = [name]
    for parent in found:
        found += [child for child in _children().get(parent, ()) if child not in found]
    return found[1:]


@lru_cache(maxsize=2**15)
def naming_of(label: str, text: str, concept: str | None, site: str | None) -> Naming | None:
    kind, written = kind_of(label), concept or text
    if kind is None:
        return None
    if kind is Kind.OTHER:
        kind = next((known for known in Kind if concept_of(known, written)), kind)
    name, known = standard(kind, written), concept_of(kind, written)
    shown = known.name if known and not concept else written
    same = {name, *(standard(kind, part) for part in _BOTH.get(name.key, ()))}
    wider = {standard(kind, GIVEN_UP[name.key])} if name.key in GIVEN_UP else set()
    if site and kind is Kind.CONDITION and site not in text:
        is_one_sided = False
        for part in _SITE_JOINER.split(site):
            if side := _SIDE.match(part):
                same |= _at_site(part, text, shown)
            # The side of 左侧胸、腹部 may hold for the rest of the list.
            is_one_sided = is_one_sided or bool(side and side[1] in "左右")
            whole = wider if is_one_sided else same
            for region in _regions_of(part[side.end() :] if side else part):
                whole |= _at_site(region, text, shown)
    return Naming(name, shown, frozenset(same), frozenset(wider))


def _regions_of(site: str) -> list[str]:
    if _REGIONS.fullmatch(site):
        return [site, *(f"{region}部" for region in re.findall(_REGION, site))]
    return [site] if site else []


def _at_site(site: str, text: str, shown: str) -> set[Name]:
    spellings = [site + text, site + shown]
    if shown == "疼痛":
        spellings.append(f"{site.removesuffix('部')}痛")
    return {standard(Kind.CONDITION, spelling) for spelling in spellings}
