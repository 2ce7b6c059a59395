"""`medner package`: a model's wheel beside the library's, built with no network."""

import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import srsly
from packaging.version import InvalidVersion, Version
from spacy.cli.package import get_third_party_dependencies
from spacy.language import Language

from ..io.outputs import Guard, staged
from ..util.errors import MednerError, Warn
from ..util.shipped import shipped
from .disclosures import refuse_disclosures
from .loading import files_of, load_pipeline
from .privacy import strip_identifiers, without_seen_words

LIBRARY = "medner-spacy"
_EXTRA_OF = {
    "medner.BiGRUEncoder": "torch",
    "medner.TransformerEmbed": "transformers",
    "medner.JiebaTokenizer": "words",
}
_WHEEL = "Wheel-Version: 1.0\nGenerator: medner-spacy\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_LOADER = """from spacy.util import load_model_from_init_py

__version__ = "{version}"


def load(**overrides):
    return load_model_from_init_py(__file__, **overrides)
"""


def build_wheels(
    model: str,
    output: Path,
    name: str,
    version: str,
    warn: Warn,
    *,
    keep_identifiers: bool = False,
    overwrite: bool = False,
) -> list[Path]:
    """The package is called LANG_NAME, as with `spacy package`."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        raise MednerError(f"--name {name!r}: use lower-case letters, digits and underscores.")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise MednerError(f"--version {version!r}: use a version such as 1.0.0.") from None
    nlp = load_pipeline(model)
    if not keep_identifiers:
        refuse_disclosures(nlp, model)
    if stripped := strip_identifiers(nlp):
        warn(f"Hashed terms left out, because they may identify someone: {stripped}")
    guard = Guard(files_of(nlp), overwrite, zipfile.is_zipfile)
    with staged(output, guard) as scratch:
        trees = scratch.with_name("trees")
        for tree in (_model_tree(nlp, trees, name, version), _library_tree(trees)):
            pack = [sys.executable, "-m", "wheel", "pack", str(tree), "--dest-dir", str(scratch)]
            subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
        return [output / wheel.name for wheel in sorted(scratch.iterdir())]


def _model_tree(nlp: Language, root: Path, name: str, version: str) -> Path:
    package = f"{nlp.lang}_{name}"
    requirements = _requirements(nlp)
    nlp.meta.update(name=name, version=version, requirements=requirements)
    folder = root / package / package
    folder.mkdir(parents=True)
    without_seen_words(nlp).to_disk(folder / f"{package}-{version}")
    srsly.write_json(folder / "meta.json", nlp.meta)
    (folder / "__init__.py").write_text(_LOADER.format(version=version), encoding="utf-8")
    fields = ["Metadata-Version: 2.1", f"Name: {package}", f"Version: {version}"]
    fields += [f"Requires-Dist: {requirement}" for requirement in requirements]
    entry_points = f"[spacy_models]\n{package} = {package}\n"
    _describe(folder, version, "\n".join([*fields, ""]), entry_points)
    return folder.parent


def _requirements(nlp: Language) -> list[str]:
    used = str([nlp.config["nlp"], nlp.config["components"]])
    extras = ",".join(extra for marker, extra in _EXTRA_OF.items() if marker in used)
    library = f"{LIBRARY}[{extras}]" if extras else LIBRARY
    others = get_third_party_dependencies(nlp.config, exclude=[LIBRARY, "medner_spacy"])
    return [f"{library}>={distribution(LIBRARY).version}", *others]


def _library_tree(root: Path) -> Path:
    """Repack the running library, which is the one that the model was checked with."""
    installed = distribution(LIBRARY)
    folder = root / "medner_spacy" / "medner_spacy"
    package = Path(__file__).parents[1]
    files = {path: path.relative_to(package) for path in package.rglob("*") if path.is_file()}
    assets = [
        shipped("assets") / name for name in ("sample.jsonl", "starter.npz", "vocabulary.tsv")
    ]
    for path in [*shipped("configs").glob("*.cfg"), *assets]:
        files[path] = Path(path.parent.name, path.name)
    for source, relative in files.items():
        if "__pycache__" not in relative.parts:
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / relative)
    metadata = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    entry_points = installed.read_text("entry_points.txt") or ""
    info = _describe(folder, installed.version, metadata, entry_points)
    for name in installed.metadata.get_all("License-File", []):
        (info / "licenses").mkdir(exist_ok=True)
        text = installed.read_text(f"licenses/{name}") or ""
        (info / "licenses" / name).write_text(text, encoding="utf-8")
    return folder.parent


def _describe(package: Path, version: str, metadata: str, entry_points: str) -> Path:
    info = package.with_name(f"{package.name}-{version}.dist-info")
    info.mkdir()
    contents = {
        "METADATA": metadata,
        "WHEEL": _WHEEL,
        "entry_points.txt": entry_points,
        "top_level.txt": f"{package.name}\n",
    }
    for name, text in contents.items():
        (info / name).write_text(text, encoding="utf-8")
    return info
