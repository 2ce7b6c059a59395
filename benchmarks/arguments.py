"""The arguments of the benchmarks that run a model on public corpora."""

import argparse


def corpus_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("model")
    parser.add_argument("--from", dest="folder", default="", help="a folder with the corpora")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    return parser
