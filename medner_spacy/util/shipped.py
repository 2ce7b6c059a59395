"""The files that come with the library."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """`configs` or `assets`: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.with_name(folder)
