"""Write the table of characters that sound alike, from pypinyin."""

from collections import defaultdict
from pathlib import Path

from pypinyin import lazy_pinyin

TABLE = Path(__file__).parent.parent / "medner_spacy" / "concepts" / "sounds.txt"
HEADER = "# The characters of each line are typed with the same pinyin. From pypinyin (MIT)."


def main() -> None:
    codes = (bytes([high, low]) for high in range(0xB0, 0xF8) for low in range(0xA1, 0xFF))
    by_sound: dict[str, str] = defaultdict(str)
    for char in b"".join(codes).decode("gb18030"):
        if "\u4e00" <= char <= "\u9fff":
            by_sound[lazy_pinyin(char)[0]] += char
    lines = [chars for _, chars in sorted(by_sound.items())]
    TABLE.write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
