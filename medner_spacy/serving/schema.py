"""The API's requests and answers. Their descriptions make up the OpenAPI page."""

from pydantic import BaseModel, ConfigDict, Field

from .limits import MOST_TEXTS


class OneText(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "咳嗽三天，无发热。"}]})

    text: str = Field(description="The text to tag. It may be empty.")


class Batch(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["头痛", "否认高血压"]}]})

    texts: list[str] = Field(description="The texts to tag.", max_length=MOST_TEXTS, fail_fast=True)


class Entity(BaseModel):
    text: str = Field(description="The mention, as the text has it.")
    label: str = Field(description="Its type, such as SYMPTOM.")
    start: int = Field(description="Its offset in code points, so that an emoji counts as one.")
    end: int = Field(description="The offset after its last code point.")
    confidence: float | None = Field(
        description="The probability of exactly this span and label. Null without ner_crf."
    )
    assertion: str | None = Field(
        description="One of present, negated, uncertain, hypothetical, historical and family. "
        "Null without medner_assertion."
    )
    cue: str | None = Field(description="The words that decided the assertion, such as 否认.")


class Result(BaseModel):
    entities: list[Entity] = Field(description="Flat and nested entities, in text order.")


class BatchResult(BaseModel):
    results: list[Result] = Field(description="One for each text, in the same order.")


class ModelInfo(BaseModel):
    name: str = Field(description="The pipeline's name, such as zh_medner_crf.")
    version: str = Field(description="The pipeline's version.")
    pipeline: list[str] = Field(description="Its components, in order.")
    labels: list[str] = Field(description="The labels that its components declare.")


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong. It never quotes the request.")
