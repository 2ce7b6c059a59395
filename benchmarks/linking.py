"""The linker's coverage and cost on real notes: python -m benchmarks.linking MODEL"""

import random
import resource
import time
from collections import deque
from contextlib import redirect_stdout
from io import StringIO

from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.pipes.linker.pipe import Linker
from scripts.public_corpora import parts_of

from .arguments import corpus_parser
from .timing import print_table

LABELS = ("DISEASE", "SYMPTOM", "DRUG", "TEST")


def peak_megabytes() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--show", type=int, default=0, help="print so many random links")
    args = parser.parse_args()
    nlp = load_pipeline(args.model, {"nlp.disabled": ["medner_linker"]})
    nlp("咳嗽三天，无发热。")
    rows, links = [], []
    for name in ("ccks2017", "ccks2019"):
        with redirect_stdout(StringIO()):
            texts = [text for text, _ in parts_of(name, args.folder)[args.part]]
        start = time.process_time()
        # A new one each time, so that it has met none of the mentions.
        linker = Linker("medner_linker")
        linker.link("某某病", "DISEASE")
        ready = time.process_time()
        docs = list(nlp.pipe(texts))
        tagged = time.process_time()
        deque(map(linker, docs), 0)
        share = (time.process_time() - tagged) / (tagged - ready)
        spans = [span for doc in docs for span in doc.ents if span.label_ in LABELS]
        groups = [*([s for s in spans if s.label_ == label] for label in LABELS), spans]
        linked = [f"{sum(bool(s._.concept) for s in own) / len(own):.1%}" for own in groups]
        rows.append([name, *linked, f"{share:.0%}", f"{ready - start:.2f} s"])
        links += [span for span in spans if span._.concept]
    print_table(["Corpus", *LABELS, "All four", "Added time", "Start-up"], rows)
    for span in random.Random(0).sample(links, args.show):
        print(span.text, span.label_, span._.concept, span._.code or "", sep="\t")
    for number in range(1, 1_000_001):
        linker.link(f"左侧第{number}种病", "DISEASE")
        if number in (100_000, 1_000_000):
            print(f"Peak after {number:,} different mentions: {peak_megabytes()}")


if __name__ == "__main__":
    main()
