"""The server beside direct calls: python -m benchmarks.serving MODEL"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

import spacy
from spacy.util import minibatch

from .timing import best_seconds, print_table

SAMPLE = Path(__file__).parents[1] / "assets" / "sample.jsonl"
BATCH = 100
CLIENTS = 16


@contextmanager
def served(model: str) -> Iterator[str]:
    """The address of `medner serve`, in a process of its own."""
    command = [sys.executable, "-m", "medner_spacy", "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield urlsplit(server.stdout.readline().removeprefix("Page: ")).netloc
        finally:
            server.terminate()


def post_each(address: str, path: str, bodies: list[str]) -> None:
    with closing(HTTPConnection(address)) as connection:
        for body in bodies:
            connection.request("POST", path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            if response.status != 200:
                raise RuntimeError(answer)


def post_together(address: str, path: str, bodies: list[str]) -> None:
    shares = [bodies[client::CLIENTS] for client in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(partial(post_each, address, path), shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--texts", type=int, default=2000, help="taken from the sample corpus")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    sample = [json.loads(line)["text"] for line in SAMPLE.read_bytes().splitlines()]
    texts = list(islice(cycle(sample), args.texts))
    singles = [json.dumps({"text": text}) for text in texts]
    batches = [json.dumps({"texts": batch}) for batch in minibatch(texts, BATCH)]
    nlp = spacy.load(args.model)
    with served(args.model) as address:
        cases: dict[str, Callable[[], object]] = {
            "nlp.pipe": lambda: sum(map(len, nlp.pipe(texts))),
            f"POST /tag/batch, {BATCH} texts": partial(post_each, address, "/tag/batch", batches),
            "nlp(text)": lambda: sum(map(len, map(nlp, texts))),
            "POST /tag, one client": partial(post_each, address, "/tag", singles),
            f"POST /tag, {CLIENTS} clients": partial(post_together, address, "/tag", singles),
        }
        times = best_seconds(*cases.values(), rounds=args.rounds)
    n_chars = sum(map(len, texts))
    print(f"{len(texts):,} texts of {n_chars / len(texts):.0f} characters on average\n")
    rows = [
        [case, f"{n_chars / time:,.0f}", f"{1e3 * time / len(texts):.2f}", f"{times[0] / time:.0%}"]
        for case, time in zip(cases, times, strict=True)
    ]
    print_table(["case", "characters a second", "ms a text", "of nlp.pipe's rate"], rows)


if __name__ == "__main__":
    main()
