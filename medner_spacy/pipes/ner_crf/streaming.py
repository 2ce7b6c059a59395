"""Helpers for working through a stream of Docs."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from spacy.tokens import Doc
from spacy.training import Example

Result = TypeVar("Result")
Text = TypeVar("Text", Doc, Example)


def result_or_error(work: Callable[[], Result]) -> Result | Exception:
    try:
        return work()
    except Exception as error:  # spaCy's error handler decides what becomes of the batch.
        return error


def minibatches(stream: Iterable[Text], most_docs: int, budget: int) -> Iterator[list[Text]]:
    docs, n_tokens = [], 0
    for doc in stream:
        docs.append(doc)
        n_tokens += len(doc)
        if len(docs) >= most_docs or n_tokens >= budget:
            yield docs
            docs, n_tokens = [], 0
    if docs:
        yield docs
