import pytest
from openpyxl import Workbook

from medner_spacy.io import notes
from medner_spacy.io.reading import NOTE_SUFFIXES, TableOptions
from medner_spacy.io.sources import found_sources


@pytest.mark.parametrize(("room", "read_again"), [(0, "abcd"), (1000, "bcd"), (2**20, "b")])
def test_kept_notes_are_those_that_a_second_reading_gives(tmp_path, monkeypatch, room, read_again):
    (tmp_path / "a.txt").write_text("头痛", "utf-8")
    (tmp_path / "b.jsonl").write_text('broken\n{"text": "发热"}\n', "utf-8")
    workbook = Workbook()
    for row in (["id", "text"], [7, "咳嗽"], [8, "长" * 20], [9, "乏力"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "c.xlsx")
    (tmp_path / "d.txt").write_text("心悸", "utf-8")
    monkeypatch.setattr(notes, "_KEPT_BYTES", room)
    opened, open_tables = [], notes.open_tables
    with found_sources([tmp_path], print, NOTE_SUFFIXES) as sources:
        found = notes.Notes(sources, TableOptions(), 10, print)
        monkeypatch.setattr(
            notes, "open_tables", lambda s, *rest: opened.append(s) or open_tables(s, *rest)
        )
        assert [(note.number, note.text, note.fields) for note in found] == [
            (1, "头痛", {}),
            (3, "发热", {}),
            (4, "咳嗽", {"id": 7}),
            (6, "乏力", {"id": 9}),
            (7, "心悸", {}),
        ]
    assert "".join(source.path.stem for source in opened) == read_again
