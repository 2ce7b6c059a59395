// What each column of the table says of a finding.
import { coloured, element } from "./dom.js";
import { say, sayShared } from "./language.js";

// Any other field is a detail, also one that a user's component adds.
const NOT_DETAILS = new Set(
  "text label start end confidence assertion cue section concept code".split(" "),
);

const isSet = (value) => value !== null && value !== undefined;
const aside = (text) => (text ? element("span", "aside", text) : "");
const spaced = (...parts) =>
  parts
    .filter(Boolean)
    .flatMap((part) => [" ", part])
    .slice(1);

function detailsOf({ result, value, value_to, unit, ...others }) {
  const amount = result ?? [value, value_to].filter(isSet).join("–");
  const details = amount
    ? [[isSet(result) ? "result" : "value", `${amount} ${unit ?? ""}`.trim()]]
    : [];
  const rest = Object.entries(others).filter(
    ([name, held]) => !NOT_DETAILS.has(name) && isSet(held),
  );
  return [...details, ...rest];
}

function detail([name, value]) {
  const shown = THEME.wordedFields.includes(name) ? sayShared("values", value) : String(value);
  return element("span", "detail", aside(sayShared("fields", name)), " ", shown);
}

function swatch({ label }) {
  const name = say(labelName(label, "en"), labelName(label, "zh"));
  return [coloured(element("span", "swatch", name), label)];
}

function badge({ assertion, cue }) {
  return spaced(
    element("span", `badge ${assertion}`, sayShared("assertions", assertion)),
    aside(cue),
  );
}

// `has` says whether a finding has anything for the column.
const COLUMNS = [
  { name: "text", content: ({ text }) => [element("button", "", text)] },
  { name: "label", content: swatch },
  { name: "assertion", has: ({ assertion }) => assertion, content: badge },
  {
    name: "concept",
    has: ({ concept, code }) => concept || code,
    content: ({ concept, code }) => spaced(concept, aside(code)),
  },
  {
    name: "details",
    has: (entity) => detailsOf(entity).length,
    content: (entity) => spaced(...detailsOf(entity).map(detail)),
  },
  { name: "section", has: ({ section }) => section, content: ({ section }) => [section] },
  {
    name: "confidence",
    has: ({ confidence }) => isSet(confidence),
    content: ({ confidence }) => [`${Math.round(100 * confidence)}%`],
  },
  {
    name: "offsets",
    heading: () => say("Offsets", "位置"),
    content: ({ start, end }) => [`${start}–${end}`],
  },
].map((column) => ({
  has: () => true,
  heading: () => sayShared("fields", column.name),
  ...column,
}));

export const columnsFor = (entities) => COLUMNS.filter(({ has }) => entities.some(has));

export function cellOf({ name, has, heading, content }, entity) {
  if (!has(entity)) return element("td", name);
  // On a phone a row is a card, and each cell shows its own heading.
  return element("td", name, element("span", "caption", heading()), ...content(entity));
}
