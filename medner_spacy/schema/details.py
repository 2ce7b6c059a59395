"""`span._.details`: the values, doses, dates and sites that `medner_details` finds."""

from .attributes import Field, SpanRecord

DETAILS = SpanRecord(
    "details",
    Field("result", str, "A test's result as written, without its unit: <0.01, 2+ or 阴性."),
    Field("value", float, "A result or a dose as a number, or a habit's amount a day."),
    Field("value_to", float, "The end of a range, or the diastolic pressure."),
    Field("unit", str, "The value's unit, in one spelling."),
    Field("flag", str, "high, low or normal, from an arrow, a word or a stated reference range."),
    Field("per_day", float, "How many times a day a medicine is given."),
    Field("route", str, "How a medicine is given, by its standard name, such as 静脉滴注."),
    Field("prescription", int, "The herbs of one prescription share it. Each text counts from 1."),
    Field("duration_days", float, "How long it has lasted. A month is 30 days, and a year 365."),
    Field("date", str, "When, as precisely as the text says: 2021-03-05, 2021-03 or 2021."),
    Field("site", str, "Where in the body a finding is, as written."),
    Field("side", str, "left, right or both."),
    Field("size_mm", float, "A finding's longest dimension, in millimetres."),
    Field("qualifier", str, "highest, lowest, varying or usual, if it is no one measurement."),
)
