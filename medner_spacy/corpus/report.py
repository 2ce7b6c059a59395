"""The account of a conversion: spans read = kept + repaired + set aside."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..util.wording import counted
from .records import Remark


@dataclass
class Report:
    kept: int = 0
    repaired: list[Remark] = field(default_factory=list)
    set_aside: list[Remark] = field(default_factory=list)
    left_out: list[Remark] = field(default_factory=list)  # records
    malformed: list[Remark] = field(default_factory=list)  # records
    ignored: list[Remark] = field(default_factory=list)  # files
    notes: list[str] = field(default_factory=list)
    files_read: Counter[str] = field(default_factory=Counter)  # by format and convention
    written: list[str] = field(default_factory=list)

    @property
    def read(self) -> int:
        return self.kept + len(self.repaired) + len(self.set_aside)

    def lines(self) -> list[str]:
        """Every remark, then the totals, which thus stay in sight after a long list."""
        lines = [
            *(f"Ignored {remark}" for remark in self.ignored),
            *(f"Left out {remark}" for remark in self.left_out),
            *(f"Repaired {remark}" for remark in self.repaired),
            *(f"Set aside {remark}" for remark in self.set_aside),
            *(f"Set aside the record at {remark}" for remark in self.malformed),
            *(f"Note: {note}" for note in self.notes),
            *(f"Read {counted(n, 'file')} as {kind}" for kind, n in self.files_read.items()),
            f"Spans: {self.read:,} read = {self.kept:,} kept + {len(self.repaired):,} repaired"
            f" + {len(self.set_aside):,} set aside",
        ]
        if self.malformed:
            lines.append(f"Records set aside as malformed: {len(self.malformed):,}")
        if self.left_out:
            lines.append(f"Records left out: {len(self.left_out):,}")
        return lines + [f"Wrote {output}" for output in self.written]


def first_of(remarks: Iterable[Remark], limit: int = 10) -> str:
    lines = [f"\n  {remark}" for remark in remarks]
    rest = f"\n  and {len(lines) - limit:,} more" if len(lines) > limit else ""
    return "".join(lines[:limit]) + rest
