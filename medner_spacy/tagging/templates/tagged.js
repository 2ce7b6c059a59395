const FIELDS = JSON.parse($("#filters").dataset.fields);
const DETAILS = JSON.parse($("#filters").dataset.details);
const FIRST_COLUMNS = ["text", "label", "assertion", "cue", "about", "concept", "code", "details", "section"];
const PAUSE_MS = 150;

// Strings become text nodes here, so nothing in them is ever read as markup.
function element(name, className, ...children) {
  const node = document.createElement(name);
  node.className = className;
  node.append(...children);
  return node;
}

// `word` gives the text in a language.
function phrase(className, word) {
  const node = element("span", className, word(document.documentElement.lang));
  Object.assign(node.dataset, { en: word("en"), zh: word("zh") });
  return node;
}

const named = (kind, key, className = "") => phrase(className, (language) => sharedWord(kind, key, language));

function findingsOf(note) {
  const rows = JSON.parse(note.dataset.rows);
  return rows.map((row) => Object.fromEntries(row.map((cell, at) => [FIELDS[at], cell])));
}

function contentOf(finding, field) {
  const value = finding[field];
  if (!value) return "";
  if (field === "assertion" && ASSERTIONS.includes(value)) return named("assertions", value, `badge ${value}`);
  if (field === "confidence") return Number(value).toFixed(2);
  if (field !== "label") return THEME.wordedFields.includes(field) ? named("values", value) : value;
  const swatch = phrase("swatch", (language) => labelName(value, language));
  swatch.style.setProperty("--label", labelColour(value));
  return swatch;
}

function cellOf(finding, column) {
  if (column !== "details") return element("td", "", contentOf(finding, column));
  const repeatsResult = (field) => field === "value" && Number(finding.value) === Number(finding.result || NaN);
  const details = DETAILS.filter((field) => finding[field] && !repeatsResult(field)).flatMap((field) => [
    element("span", "", named("fields", field, "aside"), " ", contentOf(finding, field)),
    " ",
  ]);
  return element("td", "details", ...details);
}

// Made only when it is opened, which keeps a long page light.
function tableOf(note) {
  if ($("table", note)) return $("table", note);
  const findings = findingsOf(note);
  const filled = FIELDS.filter((field) => findings.some((finding) => finding[field]));
  const used = new Set(filled.map((field) => (DETAILS.includes(field) ? "details" : field)));
  const columns = [...new Set([...FIRST_COLUMNS, ...used])].filter((column) => used.has(column));
  const headings = columns.map((column) => element("th", "", named("fields", column)));
  const body = element("tbody", "");
  for (const finding of findings) {
    body.append(element("tr", "", ...columns.map((column) => cellOf(finding, column))));
  }
  const table = element("table", "", element("thead", "", element("tr", "", ...headings)), body);
  const frame = element("div", "scroll", table);
  frame.tabIndex = 0;
  $("details", note).append(frame);
  return table;
}

function showRow(mark) {
  const note = mark.closest(".note");
  const row = tableOf(note).tBodies[0].rows[mark.dataset.row];
  $("details", note).open = true;
  $(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  row.scrollIntoView({ block: "nearest" });
}

const folded = (text) => text.normalize("NFKC").toLowerCase();
const notes = $$(".note");
let index, timer;

function indexOf(note) {
  const findings = findingsOf(note);
  const parts = [$(".facts", note), $(".text", note)].map((part) => part.textContent);
  const coded = findings.flatMap(({ concept = "", code = "" }) => [concept, code]);
  return { note, findings, words: folded([...parts, ...coded].join("\n")) };
}

function filter() {
  index ??= notes.map(indexOf);
  const wanted = folded($("#search").value).split(/\s+/);
  const label = $("#label").value, assertion = $("#assertion").value;
  const isNarrowed = Boolean(label || assertion);
  const fits = (x) => (!label || x.label === label) && (!assertion || x.assertion === assertion);
  for (const mark of $$(".wanted")) mark.classList.remove("wanted");
  for (const { note, findings, words } of index) {
    note.hidden = !wanted.every((word) => words.includes(word)) || (isNarrowed && !findings.some(fits));
    if (note.hidden || !isNarrowed) continue;
    for (const mark of $$("mark", note)) mark.classList.toggle("wanted", fits(findings[mark.dataset.row]));
  }
  showCount();
}

function showCount() {
  const shown = notes.filter((note) => !note.hidden).length;
  $("#count b").textContent = `${shown.toLocaleString("en")} / ${notes.length.toLocaleString("en")}`;
}

$("main").addEventListener("click", ({ target }) => {
  if (target.closest(".note summary")) tableOf(target.closest(".note"));
  // A click that ends a selection is for copying.
  if (target.closest(".note mark") && getSelection().isCollapsed) showRow(target.closest("mark"));
});
$("#filters").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(filter, PAUSE_MS);
});
$("#filters").hidden = false;
showCount();
