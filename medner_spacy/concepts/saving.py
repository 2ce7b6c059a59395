"""A coder as a file: NumPy's zip of arrays, with its table and examples as JSON. No pickle."""

import json
import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..util.errors import MednerError
from .coder import CodedName, Coder
from .examples import Example
from .network import Network
from .ranking import Ranker

FORMAT = 1


def save_coder(coder: Coder, path: Path) -> None:
    content = {"format": FORMAT, "terms": coder.terms, "examples": coder.examples}
    arrays = {"coder": np.frombuffer(json.dumps(content, ensure_ascii=False).encode(), np.uint8)}
    if coder.ranker:
        arrays["edits"] = coder.ranker.edits
        for stage in ("first", "last"):
            network = getattr(coder.ranker, stage)
            arrays |= {f"{stage}_{name}": weights for name, weights in network._asdict().items()}
    with path.open("wb") as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)


def load_coder(path: Path) -> Coder:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            content = json.loads(arrays["coder"].tobytes())
            if content["format"] > FORMAT:
                raise MednerError(f"{path} was saved by a newer medner-spacy. Upgrade to use it.")
            terms = [CodedName(*row) for row in content["terms"]]
            examples = [Example(*row) for row in content["examples"]]
            if "edits" not in arrays:
                return Coder(terms, examples)
            first, last = (
                Network(*(arrays[f"{stage}_{name}"] for name in Network._fields))
                for stage in ("first", "last")
            )
            return Coder(terms, examples, Ranker(first, arrays["edits"], last))
    except MednerError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
        raise MednerError(f"{path}: not a file that `medner code --save` wrote.") from None
