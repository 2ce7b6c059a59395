"""Train and score us and our peers, print the scores, and draw docs/peers.svg.

python -m benchmarks.peers -o runs

Finished trials in the folder are kept, so an interrupted run goes on where it stopped.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import fmean

import srsly

from scripts.public_corpora import fetch, read_catalogue, write_split

from . import speed
from .plot import scatter_svg
from .subsets import write_subset
from .systems import NAMES
from .timing import markdown_table, on_one_thread

DOCS = Path(__file__).parents[1] / "docs"
OURS = "medner"
SUBSETS = (50, 100, 300)
CORPORA = {
    "ccks2017": "CCKS2017",
    "ccks2019": "CCKS2019",
    "cmedqaner": "cMedQANER",
    "tcm_literature": "TCM literature",
    "ruijin": "Ruijin",
    **{f"ccks2019-{n}": f"CCKS2019, {n} notes" for n in SUBSETS},
}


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

    def seconds(system: str) -> str:
        return f"{fmean(each['seconds'] for each in results(runs, speed.CORPUS, system)):.0f}"

    rows = [[name, *(cell(corpus, system) for system in NAMES)] for corpus, name in CORPORA.items()]
    rows.append([f"Seconds to train on {CORPORA[speed.CORPUS]}", *map(seconds, NAMES)])
    return markdown_table(["Corpus", *NAMES.values()], rows)


def plot(runs: Path) -> str:
    taggers = speed.taggers_in(runs)
    rates = speed.rates(taggers, speed.notes_in(runs))
    scores = [fmean(each["f1"] for each in results(runs, speed.CORPUS, name)) for name in NAMES]
    return scatter_svg(list(zip(taggers, rates, (100 * f1 for f1 in scores), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="for data and models")
    parser.add_argument("--from", dest="source", default="", help="a folder with the corpora")
    parser.add_argument("--corpora", nargs="*", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--systems", nargs="*", choices=NAMES, default=list(NAMES))
    parser.add_argument("--jobs", type=int, default=1, help="trials to run at once")
    args = parser.parse_args()
    on_one_thread("benchmarks.peers")
    for corpus in [speed.CORPUS, *args.corpora]:
        prepare(corpus, args.output / "data", args.source)
    run_trials(args.output, [speed.CORPUS], list(NAMES), args.jobs)
    run_trials(args.output, args.corpora, args.systems, args.jobs)
    print(accuracy_table(args.output))
    (DOCS / "peers.svg").write_text(plot(args.output), "utf-8")


if __name__ == "__main__":
    main()
