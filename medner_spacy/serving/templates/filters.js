// The legend, whose classes are filters too, the list of labels, and the search box.
import { element, thousands } from "./dom.js";
import { say, sayShared } from "./language.js";

const legend = $("#legend");
const labelFilter = $("#label-filter");
const search = $("#search");
const pressed = new Set();

function countsOf(entities, field) {
  const counts = new Map();
  for (const { [field]: value } of entities) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function key(assertion, count) {
  const button = element(
    "button",
    "",
    element("span", `badge ${assertion}`, sayShared("assertions", assertion)),
    element("b", "", thousands(count)),
    element(
      "span",
      "sample",
      element("span", `entity ${assertion}`, sayShared("meanings", assertion)),
    ),
  );
  button.value = assertion;
  button.disabled = !count;
  button.setAttribute("aria-pressed", false);
  return button;
}

function labelOption([label, count]) {
  const names = ["en", "zh"].map(
    (language) => `${labelName(label, language)} (${thousands(count)})`,
  );
  return Object.assign(say(...names, "option"), { value: label });
}

// A filter that outlived its note would hide the next one's findings.
export function offerFilters(entities) {
  const assertions = countsOf(entities, "assertion");
  legend.hidden = !ASSERTIONS.some((assertion) => assertions.has(assertion));
  legend.replaceChildren(...ASSERTIONS.map((each) => key(each, assertions.get(each) ?? 0)));
  pressed.clear();
  const all = Object.assign(say("All", "全部", "option"), { value: "" });
  labelFilter.replaceChildren(all, ...[...countsOf(entities, "label")].map(labelOption));
  search.value = "";
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

export function matching(entities) {
  const wanted = folded(search.value.trim());
  const label = labelFilter.value;
  const hasWanted = ({ text, concept, code, section }) =>
    [text, concept, code, section].some((value) => value && folded(value).includes(wanted));
  return entities.filter(
    (entity) =>
      (!pressed.size || pressed.has(entity.assertion)) &&
      (!label || entity.label === label) &&
      (!wanted || hasWanted(entity)),
  );
}

export function onFilter(listener) {
  search.addEventListener("input", listener);
  labelFilter.addEventListener("change", listener);
  legend.addEventListener("click", ({ target }) => {
    const button = target.closest("button:enabled");
    if (!button) return;
    if (!pressed.delete(button.value)) pressed.add(button.value);
    button.setAttribute("aria-pressed", pressed.has(button.value));
    listener();
  });
}
