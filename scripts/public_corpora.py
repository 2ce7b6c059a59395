"""Fetch a public corpus, check it against its pin, and write its benchmark split."""

import hashlib
import http.client
import re
import sys
import tempfile
import tomllib
import urllib.parse
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated as Parameter

import typer

from medner_spacy.corpus.conversion import write_parts
from medner_spacy.corpus.labels import parse_label_map, rename
from medner_spacy.corpus.loading import load
from medner_spacy.corpus.records import Annotated
from medner_spacy.corpus.report import Report
from medner_spacy.corpus.splitting import PARTS
from medner_spacy.io.outputs import Guard, staged
from medner_spacy.training.corpus_files import GoldText, read_texts
from medner_spacy.util.errors import MednerError

CATALOGUE = Path(__file__).with_suffix(".toml")
DOWNLOADS = Path(__file__).parent.parent / "assets" / "public"
MAX_FILE_BYTES = 50 * 2**20
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class PublicCorpus:
    name: str
    credit: str
    terms: str
    address: str
    sha256: str
    stems: str
    rule: str = ""
    paths: dict[str, str] = field(default_factory=dict)
    suffixes: list[str] = field(default_factory=lambda: [""])
    more_files: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[str]:
        names = [stem + suffix for stem in self.stems.split() for suffix in self.suffixes]
        return sorted(names + self.more_files)


def read_catalogue(path: Path = CATALOGUE) -> dict[str, PublicCorpus]:
    entries = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: PublicCorpus(name, **entry) for name, entry in entries.items()}


def digest(folder: Path, files: list[str]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files."""
    lines = (f"{hashlib.sha256((folder / f).read_bytes()).hexdigest()}  {f}\n" for f in files)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def verify(corpus: PublicCorpus, folder: Path, origin: object) -> None:
    if (found := digest(folder, corpus.files)) != corpus.sha256:
        raise MednerError(
            f"{origin}: not the pinned files of {corpus.name}. Their SHA-256 is {found}, not "
            f"{corpus.sha256}. Use `medner convert` for another edition of the corpus."
        )


def find(corpus: PublicCorpus, folder: Path) -> Path:
    """The checked files, in the folder or in one under it that has the corpus's name."""
    home = folder / corpus.name if (folder / corpus.name).is_dir() else folder
    if missing := [name for name in corpus.files if not (home / name).is_file()]:
        raise MednerError(
            f"{home}: {missing[0]} is not there ({len(missing)} of the {len(corpus.files)} files "
            f"of {corpus.name} missing). They come from {corpus.address}"
        )
    verify(corpus, home, home)
    return home


def download(corpus: PublicCorpus, downloads: Path) -> Path:
    """The checked files, fetched unless an earlier run left them whole."""
    try:
        return find(corpus, downloads / corpus.name)
    except MednerError:
        pass
    with staged(downloads, Guard(overwrite=True)) as scratch:
        folder = scratch / corpus.name
        folder.mkdir()
        for name in corpus.files:
            address = corpus.address + urllib.parse.quote(corpus.paths.get(name, name))
            try:
                with urllib.request.urlopen(address, timeout=TIMEOUT_SECONDS) as response:
                    (folder / name).write_bytes(response.read(MAX_FILE_BYTES))
            except (OSError, http.client.HTTPException) as error:
                raise MednerError(
                    f"{address}: {error}. Get the files another way, and pass --from FOLDER."
                ) from None
        verify(corpus, folder, corpus.address)
    return downloads / corpus.name


def fetch(corpus: PublicCorpus, folder: str) -> Path:
    """From `folder`, or with none from the corpus's address."""
    print(f"{corpus.name}: {corpus.credit}\nTerms: {corpus.terms}\nSource: {corpus.address}")
    return find(corpus, Path(folder)) if folder else download(corpus, DOWNLOADS)


def _file_name(text: Annotated) -> str:
    return Path(text.place.file).name


def _part_of(number: int, test_every: int) -> str:
    return "test" if number % test_every == 0 else "dev" if number % 10 == 1 else "train"


def by_file_name(texts: list[Annotated]) -> list[str]:
    return [next(part for part in PARTS if part in _file_name(text)) for text in texts]


def by_file_number(texts: list[Annotated]) -> list[str]:
    return [_part_of(int(re.findall(r"\d+", _file_name(text))[0]), 5) for text in texts]


def by_file_order(texts: list[Annotated]) -> list[str]:
    order = {name: index for index, name in enumerate(sorted(map(_file_name, texts)))}
    return [_part_of(order[_file_name(text)], 10) for text in texts]


def by_position(texts: list[Annotated]) -> list[str]:
    return [_part_of(index, 10) for index in range(len(texts))]


def by_line(texts: list[Annotated]) -> list[str]:
    """The official test file, and every tenth line of the others as dev."""
    parts = by_file_name(texts)
    for index in [index for index, part in enumerate(parts) if part == "train"][::10]:
        parts[index] = "dev"
    return parts


RULES: Mapping[str, Callable[[list[Annotated]], list[str]]] = {
    rule.__name__: rule
    for rule in (by_file_name, by_file_number, by_file_order, by_position, by_line)
}


def write_split(corpus: PublicCorpus, folder: Path, output: Path, label_map: str = "") -> Report:
    loaded = load([folder / name for name in corpus.files])
    rename(loaded, parse_label_map(label_map))
    parts: dict[str, list[Annotated]] = {part: [] for part in PARTS}
    for text, part in zip(loaded.texts, RULES[corpus.rule](loaded.texts), strict=True):
        parts[part].append(text)
    write_parts(loaded, {part: texts for part, texts in parts.items() if texts}, output)
    return loaded.report


def parts_of(name: str, folder: str) -> dict[str, list[GoldText]]:
    """A corpus's splits, by name."""
    corpus = read_catalogue()[name]
    with tempfile.TemporaryDirectory() as scratch:
        write_split(corpus, fetch(corpus, folder), Path(scratch))
        return {path.stem: read_texts(path) for path in Path(scratch).glob("*.spacy")}


def main(
    name: Parameter[str, typer.Argument(help=", ".join(read_catalogue()))],
    output: Parameter[Path, typer.Option("--output", "-o", help="Folder for the three DocBins.")],
    folder: Parameter[
        str, typer.Option("--from", help="Take the files from this folder; download nothing.")
    ] = "",
    label_map: Parameter[str, typer.Option(help="A JSON file, or OLD=NEW,...")] = "",
) -> None:
    """Write train.spacy, dev.spacy and test.spacy of a public corpus."""
    catalogue = read_catalogue()
    try:
        if (corpus := catalogue.get(name.lower())) is None:
            raise MednerError(f"No public corpus {name!r}. Choose from: {', '.join(catalogue)}.")
        print(*write_split(corpus, fetch(corpus, folder), output, label_map).lines(), sep="\n")
    except (MednerError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
