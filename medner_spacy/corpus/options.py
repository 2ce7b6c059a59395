"""The choices that a user has. Light to import, so that the command starts quickly."""

from dataclasses import dataclass
from enum import StrEnum

MAX_SET_ASIDE_PERCENT = 5.0


class Format(StrEnum):
    CCKS = "ccks"
    BRAT = "brat"
    YIDU = "yidu"
    CMEEE = "cmeee"
    DIAKG = "diakg"
    CHINESEBLUE = "chineseblue"
    DOCCANO = "doccano"
    LABEL_STUDIO = "label-studio"
    PRODIGY = "prodigy"
    YEDDA = "yedda"
    COLABELER = "colabeler"
    COLUMNS = "columns"
    DOCBIN = "docbin"


class ExportFormat(StrEnum):
    BIO = "bio"
    BIOES = "bioes"
    BMES = "bmes"
    BILUO = "biluo"
    DOCCANO = "doccano"
    LABEL_STUDIO = "label-studio"


class OffsetUnit(StrEnum):
    CODE_POINTS = "code-points"
    UTF_16 = "utf-16"


@dataclass(frozen=True)
class CorpusOptions:
    """How to read sources. What is None is worked out from the content."""

    format: Format | None = None
    encoding: str | None = None
    unit: OffsetUnit | None = None
    max_set_aside: float = MAX_SET_ASIDE_PERCENT
    members: tuple[str, ...] = ()  # of a Doccano project: whose work to read, the first winning
    approved: bool = False  # Doccano exported only the texts that somebody approved
    texts_only: bool = False  # for tagging: drop the spans, and keep texts that have none yet
