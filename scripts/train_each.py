"""Train and score several configs on one corpus, then set them side by side."""

import argparse
import subprocess
import sys
from pathlib import Path

from weasel.util import split_command


def medner(*arguments: object) -> None:
    # A process for each run, so that none inherits another's warm caches or memory.
    status = subprocess.call([sys.executable, "-m", "medner_spacy", *map(str, arguments)])
    if status:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train, dev and test.spacy")
    parser.add_argument("configs", nargs="+", help="names of files in configs/")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--overrides", default="", help="spaCy's overrides, for every config")
    args = parser.parse_args()
    train, dev, test = (args.data / f"{split}.spacy" for split in ("train", "dev", "test"))
    models, scores = Path("training/compare"), Path("metrics/compare")
    for name in args.configs:
        options = ["--config", f"configs/{name}.cfg", "--device", args.device]
        medner("train", train, dev, "-o", models / name, *options, *split_command(args.overrides))
        medner(
            "evaluate", models / name / "model-best", test, "-o", scores / name, "--train", train
        )
    medner("compare", *(scores / name for name in args.configs), "-o", scores)


if __name__ == "__main__":
    main()
