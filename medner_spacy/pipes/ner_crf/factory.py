"""The factory. Every `spacy.blank()` imports it, so Numba loads only when it is called."""

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from ...schema import findings  # noqa: F401  (registers `span._.confidence`)
from ...text.tokenizers import CharTokenizer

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
    from .pipe import CRFEntityRecognizer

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
        characters=type(nlp.tokenizer) is CharTokenizer,
    )
