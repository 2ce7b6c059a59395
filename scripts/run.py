"""`make run` without make: python -m scripts.run [WORKFLOW] [--vars.NAME VALUE ...]"""

import os
import sys
from pathlib import Path

from spacy.cli import setup_cli

PROJECT = Path(__file__).parent.parent


def spacy_arguments(arguments: list[str], separator: str) -> list[str]:
    """`spacy project` takes a backslash in a variable for an escape, so paths get slashes."""
    has_workflow = bool(arguments) and not arguments[0].startswith("-")
    workflow, *options = arguments if has_workflow else ["all", *arguments]
    options = [option.replace(separator, "/") for option in options]
    return ["project", "run", workflow, str(PROJECT), *options]


if __name__ == "__main__":
    sys.argv[1:] = spacy_arguments(sys.argv[1:], os.sep)
    setup_cli()
