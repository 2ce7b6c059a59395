"""The diagnoses or operations that a cell lists. A mark parts two, unless a name holds it."""

import re
from collections.abc import Sequence

from .names import is_qualifier, name_key, name_keys
from .pieces import Piece, pieces_of
from .retrieval import Retriever

# After a comma or a space, words less like any name than this only describe their neighbour.
LEAST_LIKENESS = 0.5
_MOST_PIECES_OF_NAME = 8
_GRADE_ENDINGS = tuple("级期度型危组")
_MARK = re.compile(r"[,，;；、+/\s]")
_ENDS_LIKE_NAME = re.compile("..(?:[病症证炎癌瘤疝术伤]|综合征|术后)$")
# Beginnings that need the words after them: 烧、烫伤, 急性 阑尾炎, 腰5、骶1椎间盘突出.
_OPENING = re.compile(r".|.{1,2}[性侧]|.*(?:[颈胸腰骶][0-9]+|镜下|入路|切口)")


class ListReader:
    def __init__(self, names: Sequence[str], retriever: Retriever) -> None:
        self._retriever = retriever
        marked = [name for name in names if _MARK.search(name)]
        self._marked_keys = set(name_keys(marked))
        # What the table itself writes after a comma, such as 细菌学证实.
        tails = [tail for name in marked for tail in re.split("[,，]", name)[1:]]
        self._tails = set(name_keys(tails))

    def items(self, cell: str) -> list[str]:
        """In the cell's order. There is always one."""
        pieces = self._with_names_whole(cell, pieces_of(cell))
        if len(pieces) > 1:
            pieces = [piece for piece in pieces if not self._is_heading(piece.text_in(cell))]
        items: list[str] = []
        for piece in self._with_openings_joined(cell, pieces):
            text = piece.text_in(cell)
            key = name_key(text)
            if not items or self._stands_alone(key, piece.is_firm):
                items.append(text)
            else:
                items[-1] = self._described(items[-1], text)
        return items or [cell]

    def _described(self, item: str, description: str) -> str:
        key = name_key(description)
        # With a mark between them, 高血压 would get a row beside 高血压3级.
        if is_qualifier(key) and key.endswith(_GRADE_ENDINGS):
            return item + description
        # The ending of another name would only lead to that name.
        if "未特指" in key or (key in self._tails and self._retriever.is_name(name_key(item))):
            return item
        return f"{item} {description}"

    def _with_names_whole(self, cell: str, pieces: list[Piece]) -> list[Piece]:
        """Pieces that together spell a name of the table become one."""
        joined, first = [], 0
        while first < len(pieces):
            stop = min(len(pieces), first + _MOST_PIECES_OF_NAME)
            while stop > first + 1 and not self._is_one_name(cell, pieces[first:stop]):
                stop -= 1
            joined.append(pieces[first]._replace(end=pieces[stop - 1].end))
            first = stop
        return joined

    def _is_one_name(self, cell: str, pieces: list[Piece]) -> bool:
        key = name_key(cell[pieces[0].start : pieces[-1].end])
        if not self._retriever.is_name(key):
            return False
        # 高血压，心脏病 are two, although the table has 高血压心脏病.
        keys = (name_key(piece.text_in(cell)) for piece in pieces)
        return key in self._marked_keys or not all(map(self._retriever.is_known, keys))

    def _is_heading(self, text: str) -> bool:
        key = name_key(text)
        if text.endswith((":", "：")):
            return not self._stands_alone(key, is_firm=False)
        return not key

    def _with_openings_joined(self, cell: str, pieces: list[Piece]) -> list[Piece]:
        """A piece that only starts a name, as in 胃、十二指肠溃疡, goes with the next."""
        joined: list[Piece] = []
        is_open = False
        for piece in pieces:
            key = name_key(piece.text_in(cell))
            is_first = piece.is_firm or not joined
            if is_open and not piece.is_firm:
                joined[-1] = joined[-1]._replace(end=piece.end)
            else:
                joined.append(piece)
            is_open = not self._retriever.is_known(key) and bool(
                (is_first and is_qualifier(key))
                or _OPENING.fullmatch(key)
                or self._retriever.is_site(key)
            )
        return joined

    def _stands_alone(self, key: str, is_firm: bool) -> bool:
        if self._retriever.is_name(key):
            return True
        if is_qualifier(key):
            return False
        if is_firm or self._retriever.is_known(key):
            return True
        if key in self._tails or self._retriever.is_site(key):
            return False
        return bool(_ENDS_LIKE_NAME.search(key)) or self._retriever.likeness(key) >= LEAST_LIKENESS
