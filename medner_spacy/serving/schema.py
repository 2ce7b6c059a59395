"""The API's requests and answers. Their descriptions make up the OpenAPI page."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from ..schema.findings import MENTION, FindingSchema
from .limits import MOST_TEXTS


class OneText(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "咳嗽三天，无发热。"}]})

    text: str = Field(description="The text to tag. It may be empty.")


class Batch(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["头痛", "否认高血压"]}]})

    texts: list[str] = Field(description="The texts to tag.", max_length=MOST_TEXTS, fail_fast=True)


def answer_models(schema: FindingSchema) -> tuple[type[BaseModel], type[BaseModel]]:
    """For one text and for a batch. An entity has the fields that the pipeline gives."""
    fields: dict[str, Any] = {
        field.name: (
            field.type if field in MENTION else field.type | None,
            Field(description=field.description),
        )
        for field in schema.fields
    }
    entity: Any = create_model("Entity", **fields)
    entities = list[entity], Field(description="Flat and nested entities, in text order.")
    result: Any = create_model("Result", entities=entities)
    results = list[result], Field(description="One for each text, in the same order.")
    return result, create_model("BatchResult", results=results)


class ModelInfo(BaseModel):
    name: str = Field(description="The pipeline's name, such as zh_medner_crf.")
    version: str = Field(description="The pipeline's version.")
    pipeline: list[str] = Field(description="Its components, in order.")
    labels: list[str] = Field(description="The labels that its components declare.")


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong. It never quotes the request.")
