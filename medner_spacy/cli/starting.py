"""Starting a command without the large packages that it will not use.

Importing spaCy imports torch, and making a pipeline imports every plugin, spacy-transformers among
them. Where those are installed, that is most of a short command's time. Thinc looks for torch only
once, so the choice is made before spaCy is imported, and only in a process that is the command's.
"""

import atexit
import gc
import re
import sys
from collections.abc import Iterator
from configparser import ConfigParser
from configparser import Error as ConfigError
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from ..util.collector import collector_paused

# The context's `obj` when the process runs one command, and is no program that calls ours.
OWN_PROCESS = object()
# These look for a GPU, which takes torch.
_TRAINING = ("train", "distil")
# With Python's usual 700, the collector takes up to a fifth of a command on many short texts.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# Anything else that a config names, such as a BiGRU or a plugin's component, may need torch.
_NEEDS_NO_TORCH = re.compile(
    r"""
      ner_crf | medner_(layout|assertion|linker|details) | (entity|span)_ruler | sentencizer
    | medner\.(CRFTagger|LexiconBiLSTM|BiLSTMEncoder|(Char|Ngram|Pretrained)Embed)\.v\d+
    | medner\.(Char|Jieba)Tokenizer\.v\d+
    | spacy\.(?!Torch)[\w.]+
    """,
    re.VERBOSE,
)


class QuickCommand(TyperCommand):
    """A command that loads no pipeline, or the one that its parameter `model` names."""

    def invoke(self, ctx: Any) -> Any:
        if ctx.obj is OWN_PROCESS and self.name not in _TRAINING and "spacy" not in sys.modules:
            _import_libraries(ctx.params.get("model") or "")
        return super().invoke(ctx)


def _import_libraries(model: str) -> None:
    with collector_paused():
        if model and may_need_torch(model):
            import_module("spacy")
        else:
            with _hidden("torch", "cupy", "h5py"):
                from .spacy_helpers import load_only_our_plugin
            load_only_our_plugin()
        if model:
            # The first kernel would import this, and with it SciPy's BLAS, which none of ours uses.
            with _hidden("scipy"), suppress(ImportError):
                import_module("numba.np.arraymath")
        # Modules last as long as the process, so the collector need not look at them again.
        gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Nor need it look at anything as the process ends.
    atexit.register(gc.freeze)


@contextmanager
def _hidden(*packages: str) -> Iterator[None]:
    """Meanwhile, importing them fails as if they were not installed."""
    absent: dict[str, Any] = {name: None for name in packages if name not in sys.modules}
    sys.modules.update(absent)
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]


def may_need_torch(model: str) -> bool:
    """True unless the config of this folder or installed model shows that it does not."""
    try:
        for folder in _folders_of(model):
            # `spacy package` puts the pipeline in a folder inside the package.
            configs = list(folder.glob("config.cfg")) or list(folder.glob("*/config.cfg"))
            names = [name for config in configs for name in _names_in(config)]
            if not names or not all(map(_NEEDS_NO_TORCH.fullmatch, names)):
                return True
    except (OSError, ValueError, ConfigError):
        return True
    return False


def _folders_of(model: str) -> list[Path]:
    package = find_spec(model) if model.isidentifier() else None
    installed = [Path(package.origin).parent] if package and package.origin else []
    return [folder for folder in (*installed, Path(model)) if folder.is_dir()]


def _names_in(config: Path) -> Iterator[str]:
    """The factories, sources and functions that loading the pipeline calls on."""
    parser = ConfigParser(interpolation=None)
    parser.read(config, encoding="utf-8")
    for section in parser.sections():
        if section.partition(".")[0] in ("nlp", "components"):
            for key, value in parser.items(section):
                if key in ("factory", "source") or key.startswith("@"):
                    yield value.strip('"')
                # A block may also be written on one line, as JSON.
                yield from re.findall(r'"@\w+"\s*:\s*"([^"]*)"', value)
