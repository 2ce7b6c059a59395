"""Check the vocabulary's codes against the national tables: python -m scripts.check_vocabulary"""

import sys
from collections import defaultdict
from collections.abc import Iterator

from medner_spacy.concepts.names import name_key
from medner_spacy.schema.vocabulary import Concept, concepts

from .release.sources import national_tables
from .release.steps import sources_folder

TABLE_OF = {"DISEASE": "diagnoses", "TREATMENT": "operations"}
# The table lists each of these for one cause or site only, and the bare name says less.
NARROWER_IN_TABLE = (
    "骨折 肝损伤 胆管癌 脐疝 食管憩室 硬膜外血肿 炎性息肉 肠上皮化生 高脂血症性胰腺炎 EB病毒感染 "
    "颈动脉斑块 高乳酸血症 白癣"
)


def faults(own: list[Concept], table: list[list[str]]) -> Iterator[str]:
    """A code must begin one of the table's, and where the table has the name, that name's."""
    beginnings = {code[:end] for code, *_ in table for end in range(2, len(code) + 1)}
    codes_of = defaultdict(list)
    for code, name, *_ in table:
        codes_of[name_key(name)].append(code)
    for concept in own:
        is_exempt = concept.name in NARROWER_IN_TABLE.split()
        listed = None if is_exempt else codes_of.get(name_key(concept.name))
        if listed and not (concept.code and any(c.startswith(concept.code) for c in listed)):
            yield f"{concept.name} has {concept.code or 'no code'}, and in the table {listed[0]}"
        elif concept.code and concept.code not in beginnings:
            yield f"{concept.name} has {concept.code}, which begins no code of the table"


def main() -> None:
    tables = national_tables(sources_folder(__doc__))
    found: list[str] = []
    for label, table in TABLE_OF.items():
        own = [concept for concept in concepts() if concept.label == label]
        names = {name_key(row[1]) for row in tables[table]}
        coded = [concept for concept in own if concept.code]
        named = sum(name_key(concept.name) in names for concept in coded)
        print(
            f"{label}: {len(coded):,} of {len(own):,} have a code, {named:,} under the table's name"
        )
        found += faults(own, tables[table])
    print(*found, f"{len(found):,} faults", sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
