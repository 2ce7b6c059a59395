"""A text file beside its annotation file: brat, and CCKS 2017 and 2018."""

import re
import unicodedata
from collections.abc import Iterator

from ...util.wording import quoted
from ..options import Format
from ..records import Claim, Place, Record
from ..sources import SourceFile
from .lines import lines_of, unquoted

# The endings of a pair's text file and of its annotation file.
ENDINGS = {Format.CCKS: (".txtoriginal.txt", ".txt"), Format.BRAT: (".txt", ".ann")}

_NUMBER = r"-?\d{1,12}"
_TAIL = r'(?:\.0+)?"?'  # as spreadsheets write a whole number
_BRAT_SPAN = re.compile(
    rf"T\w*\s+(?P<label>\S+)\s+(?P<fragments>{_NUMBER}\s+{_NUMBER}(?: *; *\d{{1,12}} +\d{{1,12}})*)"
    r"(?:\s(?P<mention>.*))?"
)
_BRAT_OTHER = re.compile(r"([REAMN#]\d+|\*)\s")
_CCKS_SPANS = [
    re.compile(
        rf'(?P<mention>.*?){sep}"?(?P<start>{_NUMBER}){_TAIL}{sep}"?(?P<end>{_NUMBER}){_TAIL}'
        rf"{sep}"
        r"(?P<label>(?!\d+\s)[^\t]+)"
    )
    for sep in (r"\t", r"(?<!\s)\s++", ", *", "; *")
]
_ROW_PADDING = " \t,;"


def name_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def partner_keys(name: str) -> Iterator[str]:
    """The names that the other half of a pair could have."""
    key = name_key(name)
    for endings in ENDINGS.values():
        for own, other in (endings, endings[::-1]):
            if key.endswith(own):
                yield key.removesuffix(own) + other


def is_annotation(text: str) -> bool:
    """Whether a file on its own is the annotation half of a pair."""
    lines = [line for line in lines_of(text[:2000].strip())[:3] if line.strip()]
    return bool(lines) and all(_BRAT_SPAN.fullmatch(line) or _ccks_span(line) for line in lines)


def read(kind: Format, text: SourceFile, annotation: SourceFile) -> Record:
    claims = _brat_claims(annotation) if kind is Format.BRAT else _ccks_claims(annotation)
    return Record(Place(annotation.name), text.text, claims, _patient(annotation.basename))


def _patient(name: str) -> str | None:
    """病史特点-12 and 出院情况-12 are sections on one patient. A bare 12 only counts files."""
    stem = name.rpartition(".")[0]
    numbers = "-".join(digits.lstrip("0") or "0" for digits in re.findall(r"\d+", stem))
    return numbers if numbers and any(map(str.isalpha, stem)) else None


def _brat_claims(file: SourceFile) -> list[Claim]:
    claims: list[Claim] = []
    for number, line in enumerate(lines_of(file.text), 1):
        if match := _BRAT_SPAN.fullmatch(line.strip()):
            numbers = list(map(int, match["fragments"].replace(";", " ").split()))
            fragments = sorted(zip(numbers[::2], numbers[1::2], strict=True))
            start, *inner, end = (edge for fragment in fragments for edge in fragment)
            gaps = tuple(zip(inner[::2], inner[1::2], strict=True))
            claims.append(Claim(start, end, match["label"], match["mention"], number, gaps))
        elif not line.strip() or _BRAT_OTHER.match(line.lstrip()):
            continue
        elif claims and _continues(claims[-1], line):
            claims[-1] = claims[-1]._replace(mention=f"{claims[-1].mention}\n{line}")
        else:
            raise Place(file.name, number).error(
                f"expected `T1<tab>LABEL START END<tab>MENTION`, not {quoted(line)}."
            )
    return claims


def _continues(claim: Claim, line: str) -> bool:
    """Scripts that write brat files often leave a mention's line break in."""
    return len(claim.mention or "") + len(line) < (claim.end or 0) - claim.start


def _ccks_span(line: str) -> re.Match[str] | None:
    row = line.rstrip(_ROW_PADDING)
    return next(filter(None, (pattern.fullmatch(row) for pattern in _CCKS_SPANS)), None)


def _ccks_claims(file: SourceFile) -> list[Claim]:
    claims: list[Claim] = []
    unread: list[tuple[int, str]] = []
    for number, line in enumerate(lines_of(file.text), 1):
        if match := _ccks_span(line):
            label, mention = unquoted(match["label"].strip()), unquoted(match["mention"])
            claims.append(Claim(int(match["start"]), int(match["end"]), label, mention, number))
        elif not claims and _is_ccks_header(line):
            unread.clear()  # a title
        elif line.strip(_ROW_PADDING).strip():
            unread.append((number, line))
    if unread:
        number, line = unread[0]
        raise Place(file.name, number).error(
            f"expected `MENTION START END LABEL`, not {quoted(line)}."
        )
    return claims


def _is_ccks_header(line: str) -> bool:
    return len(re.findall(r"[^\s,;]+", line)) == 4 and not re.search(r"\d", line)
