"""`span._.concept` and `span._.code`, which the linker and a dictionary set."""

from .attributes import Field, SpanAttributes

CONCEPT = SpanAttributes(
    concept=Field("concept", str, "Its standard name. Null where that is not certain."),
    code=Field("code", str, "The concept's code, such as ICD-10's for a disease."),
)
