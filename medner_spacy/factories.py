"""Factories that spaCy finds through entry points.

Every `spacy.blank()` imports this module, so Numba loads only when a factory is called.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from . import confidence  # noqa: F401  (registers `span._.confidence`)
from .tokenizer import CharTokenizer, JiebaTokenizer

if TYPE_CHECKING:
    from .component.pipe import CRFEntityRecognizer

DEFAULT_MODEL = {
    "@architectures": "medner.CRFTagger.v1",
    "tok2vec": {"@architectures": "medner.LexiconBiLSTM.v1"},
}


@Language.factory(
    "ner_crf",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "span._.confidence"],
    default_config={"model": DEFAULT_MODEL},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner_crf(
    nlp: Language,
    name: str,
    model: Model,
    scheme: str = "BILUO",
    crf: bool = True,
    chains: int = 1,
    threshold: float = 0.0,
    fresh_rate: float = 1.0,
    crf_rate: float = 1.0,
) -> TrainablePipe:
    from .component.pipe import CRFEntityRecognizer

    return CRFEntityRecognizer(
        nlp.vocab,
        model,
        name,
        scheme=scheme,
        crf=crf,
        chains=chains,
        threshold=threshold,
        fresh_rate=fresh_rate,
        crf_rate=crf_rate,
    )


def crf_pipes(nlp: Language) -> list["CRFEntityRecognizer"]:
    """The active components that the factory above made, whatever their names."""
    names = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == "ner_crf"]
    return [cast("CRFEntityRecognizer", nlp.get_pipe(name)) for name in names]


def make_char_tokenizer() -> Callable[[Language], CharTokenizer]:
    return lambda nlp: CharTokenizer(nlp.vocab)


def make_jieba_tokenizer() -> Callable[[Language], JiebaTokenizer]:
    return lambda nlp: JiebaTokenizer(nlp.vocab)
