"""The `pipe` method of a component that works on one Doc at a time."""

from collections.abc import Callable, Iterable, Iterator

from spacy.tokens import Doc
from spacy.util import raise_error

from .batching import batches_of

# Few enough that the Docs stay in the processor's cache from one component to the next.
_BATCH_DOCS, _BATCH_TOKENS = 64, 8192


class BatchedPipe:
    """Takes a run of Docs before the next component does, which keeps its code and tables cached.

    spaCy would take each Doc through every such component in turn, which is slower on short texts.
    """

    name: str
    _error_handler: Callable = staticmethod(raise_error)

    def __call__(self, doc: Doc) -> Doc:
        raise NotImplementedError

    def set_error_handler(self, error_handler: Callable) -> None:
        self._error_handler = error_handler

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = _BATCH_DOCS) -> Iterator[Doc]:
        for batch in batches_of(stream, min(batch_size, _BATCH_DOCS), _BATCH_TOKENS):
            done: list[Doc] = []
            for doc in batch:
                try:
                    done.append(self(doc))
                except Exception as error:  # As in spaCy, the handler decides.
                    yield from done
                    done = []
                    self._error_handler(self.name, self, [doc], error)
            yield from done
