"""Units in folded text, and one spelling for each."""

import re
from collections.abc import Mapping

from .patterns import any_of

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
# A count's power of ten. Export often loses the raised digits, and leaves ×109/L.
_POWER = (
    r"(?:[×x*✕╳·]\ ?)?+10\ ?"
    r"(?:(?:\^|\*\*?|[~∧ˆe]\+?)\ ?[0-9]{1,2}|[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}|12|[369](?=\ ?/))"
)
_EXPONENT = re.compile(r"10[^0-9]*([0-9]+)")
_PER = re.compile(" ?[/每] ?")
_REMEMBERED = 4096


class Units:
    """`spellings` gives the standard name of each folded word.

    A unit is one word, or a word or a power of ten over up to two `divisors`: mg/kg/d, 10^9/L.
    """

    def __init__(self, spellings: Mapping[str, str], divisors: Mapping[str, str]) -> None:
        self._spellings, self._divisors = spellings, divisors
        word, per = any_of(spellings), rf"(?:\ ?/\ ?|每(?![日天晚次周])){any_of(divisors)}"
        self.pattern = rf"(?:{_POWER}(?:\ ?{word})?(?:{per})?|{word}(?:{per}){{0,2}}|{per})"
        self._known = dict(spellings)

    def standard(self, written: str) -> str:
        """The name of a unit that `pattern` has matched."""
        if written not in self._known:
            if len(self._known) > len(self._spellings) + _REMEMBERED:
                self._known = dict(self._spellings)
            self._known[written] = self._spelled(written)
        return self._known[written]

    def _spelled(self, written: str) -> str:
        top, *divisors = _PER.split(written)
        if top not in self._spellings and (power := _EXPONENT.search(top.translate(_RAISED))):
            counted = self._spellings.get(top[power.end() :].strip(), "个")
            top = f"10^{power[1]}" if counted == "个" else f"10^{power[1]} {counted}"
        parts = [self._spellings.get(top, top), *(self._divisors.get(d, d) for d in divisors)]
        name = "/".join(parts)
        # A whole unit may have a name of its own, as 次/min has in 次/分.
        return self._spellings.get(name.lower(), name)
