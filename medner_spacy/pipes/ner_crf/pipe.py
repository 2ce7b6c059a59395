"""The `ner_crf` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import call
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ...chain.scheme import TagScheme
from ...layers import tagger
from ...layers.characters import numbers_of
from ...layers.crf import CRF_NAME, Potentials
from ...layers.tabled import TableCache, can_table
from ...schema.gold import Gold, all_entities, entities_of, labels_of
from ...scoring.matching import strict_scores
from ...text.columns import Tokens, characters_in
from ...util.batching import batches_of
from ...util.collector import collector_paused
from ...util.errors import MednerError
from ...util.threads import in_order, result_or_error
from .constraints import Constraints
from .decoding import Decoder, Found
from .dictionary import Dictionary, Entry, laid_over
from .dictionary_files import read_entries
from .encoding import BATCH_TOKENS, potentials_of, tabled_potentials, window_batches
from .loss import crf_loss
from .supervision import Supervision, mentions_in
from .views import View, by_characters, hidden_tokens, needs_view
from .writing import spans_of, write, write_concepts

FORMAT_VERSION = 1
# `pipe` holds the emissions of about this many tokens at a time.
STREAM_TOKENS = 65536


class Alternative(NamedTuple):
    ents: list[Span]
    probability: float


class Prediction(NamedTuple):
    """What was found in a batch, some of whose Docs were read through `views`."""

    found: Found
    views: list[View]


class CRFEntityRecognizer(TrainablePipe):
    """Finds entities with a CRF over any tok2vec, and sets `doc.ents` and `span._.confidence`.

    Entities that an earlier component set are kept, and the rest is decoded around them.
    `set_dictionary` adds terms without training, and `n_best` gives the other likely readings.
    It learns from partial annotation too. docs/component.md describes the settings.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "ner_crf",
        *,
        scheme: str,
        crf: bool,
        chains: int,
        threshold: float,
        fresh_rate: float,
        crf_rate: float,
        characters: bool,
    ) -> None:
        if chains < 1 or not 0 <= threshold <= 1:
            raise MednerError(f"{name}: chains must be 1 or more, and threshold from 0 to 1.")
        self.vocab, self.model, self.name = vocab, model, name
        # Only what belongs to the weights: the saved `cfg` overrides the constructor's.
        self.cfg: dict[str, Any] = {
            "format": FORMAT_VERSION,
            "labels": [],
            "scheme": scheme,
            "crf": crf,
            "chains": chains,
            # Whether the weights read one character a token.
            "characters": characters,
            "temperature": 1.0,
            "dictionary": [],
        }
        self.threshold, self.fresh_rate, self.crf_rate = threshold, fresh_rate, crf_rate
        # Multiplies every learning rate. A callback lowers it when the dev score stalls.
        self.rate_factor = 1.0
        self._tables = TableCache()
        self._follow_cfg()

    @collector_paused()
    def _follow_cfg(self) -> None:
        if self.cfg["format"] > FORMAT_VERSION:
            raise MednerError(f"{self.name} was saved by a newer medner-spacy. Upgrade to open it.")
        self._follow_labels()
        self._use_entries([Entry.from_row(row) for row in self.cfg["dictionary"]])

    def _follow_labels(self) -> None:
        for label in self.cfg["labels"]:
            self.vocab.strings.add(label, allow_transient=False)
        self.scheme = TagScheme(self.cfg["labels"], self.cfg["scheme"], linked=self.cfg["crf"])

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scheme.labels

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def is_resizable(self) -> bool:
        return True

    def add_label(self, label: str) -> int:
        """Add a label, before or after training. Returns 1 if it is new, else 0."""
        if not isinstance(label, str) or not label:
            raise MednerError(f"{self.name}: a label must be a non-empty string, not {label!r}.")
        if label in self.labels:
            return 0
        self.set_labels([*self.labels, label])
        return 1

    def set_labels(self, labels: Iterable[str]) -> None:
        """Have just these labels, and keep what was learned about any that it had."""
        old_tags = self.scheme.tags
        self.cfg["labels"] = sorted(set(labels))
        self._follow_labels()
        if tagger.is_initialized(self.model):
            tagger.change_tags(self.model, old_tags, self.scheme.tags)

    @collector_paused()
    def set_dictionary(self, source: str | Path | Iterable[Sequence] | None) -> None:
        """Use the terms of a file, or rows of (term, label, action, weight, concept, code).

        A row may end after its label. None clears the dictionary.
        """
        self._use_entries([] if source is None else read_entries(source, self.labels))

    @collector_paused()
    def extend_dictionary(self, source: str | Path | Iterable[Sequence]) -> None:
        """Add terms to those in use. For a term that both have, the new rows replace the old."""
        old = self.dictionary.entries if self.dictionary else []
        self._use_entries(laid_over(old, read_entries(source, self.labels)))

    def _use_entries(self, entries: list[Entry]) -> None:
        self.dictionary = Dictionary(entries) if entries else None
        self.cfg["dictionary"] = [entry.to_row() for entry in entries]

    def transition_scores(self) -> tuple[list[str], np.ndarray] | None:
        """Tag names, and the flat chain's score from row to column, -inf where illegal."""
        if not self.scheme.linked:
            return None
        learned = tagger.transitions_of(self.model)[0, :-1, :-1]
        return list(self.scheme.tags), np.where(self.scheme.legal_transitions(), learned, -np.inf)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Threads decode a few batches ahead, while this one reads and writes the Docs."""
        budget = BATCH_TOKENS if can_table(self.model) else STREAM_TOKENS
        jobs = map(self._guarded_job, batches_of(stream, batch_size, budget))
        for docs, result in in_order(call, jobs):
            if isinstance(result, Exception):
                self.get_error_handler()(self.name, self, docs, result)
            else:
                self.set_annotations(docs, result)
                yield from docs

    def _guarded_job(
        self, docs: list[Doc]
    ) -> Callable[[], tuple[list[Doc], Prediction | Exception]]:
        predict = result_or_error(partial(self._predictor, docs))
        if isinstance(predict, Exception):
            return lambda: (docs, predict)
        return lambda: (docs, result_or_error(predict))

    def _predictor(self, docs: Sequence[Doc]) -> Callable[[], Prediction]:
        """Does all that needs the Docs. What it returns may run on any thread."""
        views = {index: view for index, doc in enumerate(docs) if (view := self._view_of(doc))}
        decode = self._prepared([views[i].doc if i in views else d for i, d in enumerate(docs)])
        return lambda: Prediction(self._likely(decode()), list(views.values()))

    @property
    def _reads_characters(self) -> bool:
        # A shared encoder has already read the Doc's own tokens.
        return self.cfg["characters"] and not tagger.listener_of(self.model)

    def _view_of(self, doc: Doc) -> View | None:
        return View(doc) if needs_view(doc) and self._reads_characters else None

    def _prepared(self, docs: Sequence[Doc]) -> Callable[[], Decoder]:
        tokens = Tokens(docs)
        tokens.is_space |= hidden_tokens(tokens)
        encode, constraints = (
            self._encoded(tokens),
            Constraints(tokens, self.scheme, self.dictionary),
        )

        def decode() -> Decoder:
            potentials = encode()
            if constraints.has_added_terms:
                constraints.add_terms_outside(
                    self._likely(Decoder(potentials, constraints)).entities
                )
            return Decoder(potentials, constraints)

        return decode

    def _likely(self, decoder: Decoder) -> Found:
        found = decoder.entities(self.cfg["temperature"])
        if not self.threshold:
            return found
        return found.where((found.entities.values >= self.threshold) | found.earlier)

    def _encoded(self, tokens: Tokens) -> Callable[[], Potentials]:
        if not tagger.is_initialized(self.model):
            raise MednerError(f"{self.name} has no weights. Train it, or call nlp.initialize().")
        if not can_table(self.model):
            potentials = potentials_of(self.model, tokens.docs)
            return lambda: potentials
        numbers = numbers_of(tokens.orths, tokens.docs[0].vocab.strings)
        transitions = tagger.transitions_of(self.model)
        return partial(tabled_potentials, self._tables.of(self.model), transitions, tokens, numbers)

    def decode(self, docs: Sequence[Doc]) -> Decoder:
        return self._prepared(docs)()

    def predict(self, docs: Iterable[Doc]) -> Prediction | None:
        docs = list(docs)
        return self._predictor(docs)() if docs else None

    @collector_paused()
    def set_annotations(self, docs: Iterable[Doc], scores: Prediction | None) -> None:
        if scores is None:
            return
        nested = self.cfg["chains"] > 1
        write(list(scores.found.tokens.docs), scores.found, nested=nested)
        for view in scores.views:
            view.copy_back(nested=nested)
        if self.dictionary is not None and self.dictionary.concepts:
            for doc in docs:
                write_concepts(doc, self.dictionary.concepts)

    @property
    def also_assigns(self) -> list[str]:
        return (
            ["span._.concept"] if self.dictionary is not None and self.dictionary.concepts else []
        )

    def n_best(self, doc: Doc, n: int = 5) -> list[Alternative]:
        """The most probable flat readings of a Doc, whether or not it has been tagged."""
        # A ruler's entities bind every reading, but the component's own guesses must not.
        guesses = [span for span in doc.ents if span._.confidence not in (None, 1.0)]
        open_doc = doc.copy()
        open_doc.set_ents([], missing=guesses, default="unmodified")
        view = self._view_of(open_doc)
        decoder = self.decode([view.doc if view else open_doc])
        alternatives = []
        for found, probability in decoder.readings(n, self.cfg["temperature"]):
            (spans,) = spans_of([view.doc if view else doc], found)
            if view:
                spans = [
                    doc.char_span(*e, alignment_mode="expand") for e in view.in_original(spans)
                ]
            alternatives.append(Alternative(spans, probability))
        return alternatives

    def _as_read(self, examples: Iterable[Example]) -> list[Example]:
        return list(map(by_characters, examples) if self._reads_characters else examples)

    def learn_terms(self, examples: Iterable[Example]) -> None:
        """Add the examples' mentions to the encoder's lexicon, if it has one, before training."""
        learners = [node for node in self.model.walk() if node.attrs.get("learn")]
        texts = list(map(mentions_in, self._as_read(examples))) if learners else []
        for node in learners:
            node.attrs["learn"](node, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, f"{self.name}.initialize")
        examples = list(get_examples())
        found = labels_of(entity for eg in examples for entity in all_entities(eg.reference))
        for label in found if labels is None else labels:
            self.add_label(label)
        docs = [example.predicted for example in examples if len(example.predicted)]
        if not docs:
            raise MednerError(f"{self.name}: the training data has no text.")
        self.cfg["characters"] = all(characters_in(doc) == len(doc) for doc in docs)
        tagger.initialize_tagger(self.model, docs, self.cfg["chains"], len(self.scheme.tags))
        self.learn_terms(examples)
        self.cfg["temperature"] = 1.0

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{self.name}.update")
        examples = self._as_read(examples)
        if not any(len(example.predicted) for example in examples):
            return losses
        golds = [Gold.of(example.reference) for example in examples]
        # A sourced component is never initialized, so this is where it meets new labels.
        for label in labels_of(entity for gold in golds for entity in gold.entities):
            self.add_label(label)
        supervision = self._supervision(examples, golds)
        set_dropout_rate(self.model, drop)
        for batch, parts in window_batches(self.model, [eg.predicted for eg in examples]):
            potentials, backprop = self.model.begin_update(parts)
            stretches = [(supervision[window.sequence], window.read) for window in batch]
            loss, gradient = crf_loss(potentials, stretches, self.scheme)
            backprop(gradient)
            losses[self.name] += loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Potentials) -> tuple[float, Any]:
        """The negative log-likelihood of the examples, and its gradient by their potentials."""
        examples = list(examples)
        supervision = self._supervision(examples, [Gold.of(eg.reference) for eg in examples])
        return crf_loss(scores, [(each, slice(None)) for each in supervision], self.scheme)

    def _supervision(self, examples: list[Example], golds: list[Gold]) -> list[Supervision]:
        return [
            Supervision(example, gold, self.scheme, self.cfg["chains"])
            for example, gold in zip(examples, golds, strict=True)
        ]

    def finish_update(self, sgd: Optimizer) -> None:
        # Scaling gradients would do nothing under Adam, so the rate itself is scaled.
        for node in self.model.walk():
            for shim in node.shims:
                shim.finish_update(partial(sgd, lr_scale=self.rate_factor))
            scale = self.rate_factor * (self.crf_rate if node.name == CRF_NAME else self.fresh_rate)
            for name in node.grad_names:
                weights, gradient = node.get_param(name), node.get_grad(name)
                weights, _ = sgd((node.id, name), weights, gradient, lr_scale=scale)
                node.set_param(name, weights)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Strict scores against the whole gold, and `ents_loss`, the loss for each token."""
        examples = list(examples)
        golds = [Gold.of(example.reference) for example in examples]
        docs = [example.predicted for example in examples]
        nested = self.cfg["chains"] > 1
        predicted = [all_entities(doc) if nested else entities_of(doc.ents) for doc in docs]
        loss = 0.0
        for batch in batches_of(self._as_read(examples), len(examples), STREAM_TOKENS):
            loss += self.get_loss(batch, self._encoded(Tokens([eg.x for eg in batch]))())[0]
        scores = strict_scores(zip(predicted, golds, strict=True))
        return scores | {"ents_loss": loss / max(1, sum(map(len, docs)))}

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        self._follow_cfg()
        return self

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        # spaCy would go on without the labels.
        if "cfg" not in exclude and not Path(path, "cfg").is_file():
            raise MednerError(f"{Path(path, 'cfg')} is missing. Copy the whole folder again.")
        super().from_disk(path, exclude=exclude)
        self._follow_cfg()
        return self
