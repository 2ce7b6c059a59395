"""Train, score and time us and our peers, and write the results into docs/.

python -m benchmarks.peers -o runs

Finished trials in the folder are kept, so an interrupted run goes on where it stopped.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from statistics import fmean

import srsly

from medner_spacy.training.corpus_files import read_texts
from scripts.public_corpora import fetch, read_catalogue, write_split

from .plot import scatter_svg
from .subsets import write_subset
from .systems import Tagger
from .timing import best_seconds, markdown_table

DOCS = Path(__file__).parents[1] / "docs"
OURS = "medner"
SYSTEMS = {
    OURS: "medner-spacy",
    "crfsuite": "CRFsuite",
    "spacy_ner": "spaCy ner",
    "textbook": "Textbook BiLSTM-CRF",
}
SUBSETS = (50, 100, 300)
CORPORA = {
    "ccks2017": "CCKS2017",
    "ccks2019": "CCKS2019",
    "cmedqaner": "cMedQANER",
    "tcm_literature": "TCM literature",
    "ruijin": "Ruijin",
    **{f"ccks2019-{n}": f"CCKS2019, {n} notes" for n in SUBSETS},
}
TIMED_CORPUS = "ccks2017"
SHORT = 30


def prepare(corpus: str, data: Path, source: str) -> None:
    name, _, notes = corpus.partition("-")
    if not (data / name / "test.spacy").exists():
        public = read_catalogue()[name]
        write_split(public, fetch(public, source), data / name)
    if notes and not (data / corpus / "test.spacy").exists():
        write_subset(data / name, int(notes), data / corpus)


def run_trials(runs: Path, corpora: list[str], systems: list[str], jobs: int) -> None:
    commands = []
    for corpus, system in product(corpora, systems):
        for seed in range(3 if system == OURS and corpus != "ruijin" else 1):
            folder = runs / corpus / f"{system}-{seed}"
            if not (folder / "result.json").exists():
                arguments = [system, runs / "data" / corpus, folder, "--seed", seed]
                commands.append([sys.executable, "-m", "benchmarks.trial", *map(str, arguments)])
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(subprocess.check_call, commands))


def results(runs: Path, corpus: str, system: str) -> list[dict]:
    return list(map(srsly.read_json, sorted((runs / corpus).glob(f"{system}-*/result.json"))))


def accuracy_table(runs: Path) -> str:
    def cell(corpus: str, system: str) -> str:
        scores = [100 * result["f1"] for result in results(runs, corpus, system)]
        spread = f" ({min(scores):.1f} to {max(scores):.1f})" if len(scores) > 1 else ""
        return f"{fmean(scores):.1f}{spread}" if scores else "not run"

    rows = [
        [name, *(cell(corpus, system) for system in SYSTEMS)] for corpus, name in CORPORA.items()
    ]
    return markdown_table(["Corpus", *SYSTEMS.values()], rows)


def one_by_one(tag: Tagger, texts: list[str]) -> None:
    for text in texts:
        tag([text])


def speed_table(runs: Path) -> tuple[str, str]:
    """The table, and the plot."""
    texts = [text for text, _ in read_texts(runs / "data" / TIMED_CORPUS / "test.spacy")]
    short = [text[:SHORT] for text in texts if len(text) >= SHORT]
    taggers = [
        import_module(f"benchmarks.systems.{system}").load(runs / TIMED_CORPUS / f"{system}-0")
        for system in SYSTEMS
    ]
    batch = best_seconds(*(partial(tag, texts) for tag in taggers), rounds=5)
    single = best_seconds(*(partial(one_by_one, tag, short) for tag in taggers), rounds=3)
    spacy = list(SYSTEMS).index("spacy_ner")
    goal = max(f1 for _, f1 in results(runs, TIMED_CORPUS, "spacy_ner")[0]["curve"])
    rows, points = [], []
    for i, (system, name) in enumerate(SYSTEMS.items()):
        trials = results(runs, TIMED_CORPUS, system)
        rate = sum(map(len, texts)) / batch[i]
        reached = [next((at for at, f1 in each["curve"] if f1 >= goal), None) for each in trials]
        rows.append(
            [
                name,
                f"{round(rate, -3):,.0f} ({batch[spacy] / batch[i]:.1f}×)",
                f"{1e3 * single[i] / len(short):.2f} ms ({single[spacy] / single[i]:.1f}×)",
                f"{fmean(each['seconds'] for each in trials):,.0f} s",
                f"{fmean(filter(None, reached)):,.0f} s" if all(reached) else "–",
            ]
        )
        points.append((name, rate, 100 * fmean(each["f1"] for each in trials)))
    header = ["System", "Characters a second", f"One call on {SHORT} characters", "Training"]
    return markdown_table([*header, "Time to spaCy's best dev F1"], rows), scatter_svg(points)


def write_into(page: Path, marker: str, content: str) -> None:
    pattern = f"(<!-- {marker} -->\n).*?(<!-- end -->)"
    text = re.sub(pattern, rf"\1{content}\n\2", page.read_text("utf-8"), flags=re.DOTALL)
    page.write_text(text, "utf-8")
    print(content, end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="for data and models")
    parser.add_argument("--from", dest="source", default="", help="a folder with the corpora")
    parser.add_argument("--corpora", nargs="*", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--systems", nargs="*", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--jobs", type=int, default=1, help="trials to run at once")
    args = parser.parse_args()
    if os.environ.get("OMP_NUM_THREADS") != "1":
        # Libraries read this when they are imported.
        command = [sys.executable, "-m", "benchmarks.peers", *sys.argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))
    for corpus in [TIMED_CORPUS, *args.corpora]:
        prepare(corpus, args.output / "data", args.source)
    run_trials(args.output, [TIMED_CORPUS], list(SYSTEMS), args.jobs)
    run_trials(args.output, args.corpora, args.systems, args.jobs)
    table, plot = speed_table(args.output)
    write_into(DOCS / "benchmarks.md", "accuracy", accuracy_table(args.output))
    write_into(DOCS / "benchmarks.md", "speed", table)
    (DOCS / "peers.svg").write_text(plot, "utf-8")


if __name__ == "__main__":
    main()
