"""What medner_details costs, and how right its sites are: python -m benchmarks.details MODEL"""

import time
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

from spacy.language import Language

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.pipes.details.mentions import FINDINGS
from medner_spacy.schema.roles import role_of
from medner_spacy.text.folding import fold
from scripts.public_corpora import parts_of

from .arguments import corpus_parser
from .timing import print_table
from .unseen import cdee_records

PIPE = "medner_details"
CORPORA = ("ccks2017", "ccks2019", "tcm_literature")
_CHUNK = 100


def added_time(nlp: Language, texts: list[str]) -> tuple[float, float]:
    """CPU seconds without the component, and in it. Each text is read once, as in real use."""
    reader: Any = nlp.get_pipe(PIPE)
    others = details = 0.0
    for first in range(0, len(texts), _CHUNK):
        started = time.process_time()
        docs = list(nlp.pipe(texts[first : first + _CHUNK], disable=[PIPE]))
        tagged = time.process_time()
        list(reader.pipe(docs))
        others, details = others + tagged - started, details + time.process_time() - tagged
    return others, details


def site_records(folder: str, part: str) -> list[dict]:
    """Two fifths of CHIP-CDEE are for tuning, and the other three are held out."""
    return [r for r in cdee_records(folder, "test") if (r["id"] % 5 < 2) == (part == "dev")]


def site_verdict(ours: str | None, theirs: str) -> str:
    """Annotators differ on where a site's name ends, as in 腹 and 腹部."""
    if ours is None:
        return "missing"
    ours, theirs = fold(ours), fold(theirs)
    return "same" if ours == theirs else "within" if ours in theirs or theirs in ours else "wrong"


def cdee_sites(nlp: Language, records: list[dict]) -> Counter[str]:
    """Of the findings with one site whose name occurs once in the text, those that are met."""
    verdicts: Counter[str] = Counter()
    for doc, record in zip(nlp.pipe(r["text"] for r in records), records, strict=True):
        spans = [span for span in doc.ents if role_of(span.label_) in FINDINGS]
        names = Counter(event["core_name"] for event in record["event"])
        for event in record["event"]:
            name, sites = event["core_name"], event["anatomy_list"]
            if len(sites) == names[name] == record["text"].count(name) == 1:
                start = record["text"].index(name)
                end = start + len(name)
                if span := next(
                    (s for s in spans if s.start_char < end and start < s.end_char), None
                ):
                    verdicts[site_verdict(span._.details.get("site"), sites[0])] += 1
    return verdicts


def main() -> None:
    args = corpus_parser(__doc__).parse_args()
    nlp = load_pipeline(args.model)
    if PIPE not in nlp.pipe_names:
        nlp.add_pipe(PIPE)
    with redirect_stdout(StringIO()):
        corpora = {name: parts_of(name, args.folder)["train"] for name in CORPORA}
        records = site_records(args.folder, args.part)
    # This comes first, as it also warms the pipeline up.
    verdicts = cdee_sites(nlp, records)
    shares = ", ".join(f"{n / verdicts.total():.1%} {name}" for name, n in verdicts.most_common())
    print(f"CHIP-CDEE, the sites of {verdicts.total():,} findings: {shares}")
    rows = []
    for name, gold in corpora.items():
        texts = [text for text, _ in gold]
        others, details = added_time(nlp, texts)
        speed = sum(map(len, texts)) / others
        rows.append([name, f"{speed:,.0f}", f"{details / others:.1%}"])
    print_table(["Corpus", "Characters a second without details", "Time added"], rows)


if __name__ == "__main__":
    main()
