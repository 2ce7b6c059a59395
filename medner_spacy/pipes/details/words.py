"""Words files: reading and checking one, and laying several over each other."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ...io.toml_files import parse_toml
from ...text.folding import fold
from ...text.patterns import any_of
from ...util.errors import MednerError

ListName = Literal[
    "result_leads",
    "verdicts",
    "panels",
    "not_panels",
    "temperatures",
    "pressures",
    "cell_counts",
    "usage_fillers",
    "preparations",
    "solvents",
    "habit_units",
    "herb_labels",
    "placeless_labels",
    "sites",
    "not_sites",
    "local",
    "general",
    "examined",
    "tissues",
    "sized",
]
MAX_WORD_LENGTH = 50
MAX_WORDS = 20_000

_Word = Annotated[str, Field(min_length=1, max_length=MAX_WORD_LENGTH)]
_split = BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)
_Words = Annotated[list[_Word], _split]
_TimesADay = Annotated[str, Field(pattern=r"^[0-9]{1,3}(\.[0-9]{1,6}|/[1-9][0-9]{0,2})?$")]


class WordsFile(BaseModel):
    """docs/details.md explains each table."""

    model_config = ConfigDict(extra="forbid")

    remove: _Words = []
    units: dict[_Word, _Words] = {}
    dose_units: dict[_Word, _Words] = {}
    divisors: dict[_Word, _Words] = {}
    routes: dict[_Word, _Words] = {}
    frequencies: dict[_TimesADay, _Words] = {}
    flags: dict[Literal["high", "low", "normal"], _Words] = {}
    lists: dict[ListName, _Words] = {}


def parse_words(source: str, name: str) -> WordsFile:
    return parse_toml(WordsFile, source, name)


@dataclass
class Words:
    """The words in force. Each table gives what a folded word means."""

    units: dict[str, str] = field(default_factory=dict)
    dose_units: dict[str, str] = field(default_factory=dict)
    divisors: dict[str, str] = field(default_factory=dict)
    routes: dict[str, str] = field(default_factory=dict)
    frequencies: dict[str, float] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    lists: defaultdict[ListName, set[str]] = field(default_factory=lambda: defaultdict(set))

    def pattern(self, name: ListName) -> str:
        return any_of(self.lists[name])

    def add(self, file: WordsFile) -> None:
        for word in map(fold, file.remove):
            for table in self._tables():
                table.pop(word, None)
            for words in self.lists.values():
                words.discard(word)
        for names, spellings in (
            (self.units, file.units),
            (self.dose_units, file.dose_units),
            (self.divisors, file.divisors),
            (self.routes, file.routes),
        ):
            for name, others in spellings.items():
                names.update(dict.fromkeys(map(fold, [name, *others]), name))
        for times, listed in file.frequencies.items():
            self.frequencies.update(dict.fromkeys(map(fold, listed), float(Fraction(times))))
        for flag, listed in file.flags.items():
            self.flags.update(dict.fromkeys(map(fold, listed), flag))
        for list_name, listed in file.lists.items():
            self.lists[list_name].update(map(fold, listed))
        if sum(map(len, [*self._tables(), *self.lists.values()])) > MAX_WORDS:
            raise MednerError(f"more than {MAX_WORDS:,} words in all.")

    def _tables(self) -> list[dict]:
        return [
            self.units,
            self.dose_units,
            self.divisors,
            self.routes,
            self.frequencies,
            self.flags,
        ]


def words_of(sources: Iterable[str]) -> Words:
    words = Words()
    for source in sources:
        words.add(parse_words(source, "The saved words"))
    return words
