"""Write the table that folds traditional characters to simplified ones, from OpenCC.

Saved pipelines depend on the table: a changed one needs a new version of each embedding layer.
"""

from pathlib import Path

import opencc

TABLE = Path(__file__).parent.parent / "medner_spacy" / "text" / "traditional.txt"
HEADER = "# Pairs of a traditional character and its simplified form. From OpenCC (Apache-2.0)."


def main() -> None:
    converters = [opencc.OpenCC(name) for name in ("t2s", "tw2s", "hk2s")]
    pairs = {}
    for char in map(chr, range(0x3400, 0xA000)):
        forms = [converter.convert(char) for converter in converters]
        simplified = next((form for form in forms if form != char), None)
        if simplified is not None and len(simplified) == 1:
            pairs[char] = simplified
    # Folding twice must equal folding once.
    pairs = {char: pairs.get(form, form) for char, form in pairs.items()}
    items = [char + form for char, form in pairs.items() if char != form and form not in pairs]
    lines = [" ".join(items[i : i + 20]) for i in range(0, len(items), 20)]
    TABLE.write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
