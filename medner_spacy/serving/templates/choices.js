// The form on which a user says what a spreadsheet's columns hold.
import { element } from "./dom.js";
import { say } from "./language.js";

// No column's name has a space at its edge.
const EACH_ROW = " each row";

const patientColumn = $("#patient-column");
const dateColumn = $("#date-column");
let sheets = [];

const option = (value, en, zh) => Object.assign(say(en, zh, "option"), { value });
const named = (names) => names.map((name) => new Option(name, name));
const ticked = () => $$("#text-columns :checked").map((box) => box.value);

function checkbox({ name, example }, checked) {
  const box = Object.assign(element("input"), { type: "checkbox", value: name, checked });
  return element("label", "", box, element("b", "", name), element("span", "aside", example));
}

// A column that is tagged is not carried into the results.
function withholdTextColumns() {
  const texts = ticked();
  for (const select of [patientColumn, dateColumn]) {
    for (const each of select.options) each.disabled = texts.includes(each.value);
    if (texts.includes(select.value)) select.value = "";
  }
}

function offerColumns() {
  const chosen = sheets.filter(({ title }) => !$("#sheet").value || title === $("#sheet").value);
  const columns = new Map();
  for (const column of chosen.flatMap((sheet) => sheet.columns)) {
    if (!columns.get(column.name)?.example) columns.set(column.name, column);
  }
  // A sheet is read only if it has every ticked column, so one sheet makes the suggestion.
  const likely =
    chosen.find((sheet) => sheet.text_columns.length && sheet.patient_column) ??
    chosen.find((sheet) => sheet.text_columns.length) ??
    chosen[0];
  const boxes = [...columns.values()].map((each) =>
    checkbox(each, likely.text_columns.includes(each.name)),
  );
  $("#text-columns").replaceChildren(...boxes);
  patientColumn.replaceChildren(
    option("", "Choose…", "请选择…"),
    ...named([...columns.keys()]),
    option(EACH_ROW, "None: each row is another patient", "没有：每行是一位不同的患者"),
  );
  patientColumn.value = likely.patient_column ?? "";
  dateColumn.replaceChildren(option("", "Not chosen", "不指定"), ...named([...columns.keys()]));
  withholdTextColumns();
}

export function offerChoices(found) {
  sheets = found;
  const titles = named(sheets.map(({ title }) => title));
  $("#sheet").replaceChildren(
    option("", "All that have the ticked columns", "含所选列的全部工作表"),
    ...titles,
  );
  $("#sheet-choice").hidden = sheets.length < 2;
  $("#choices").hidden = false;
  offerColumns();
}

// The browser's own words for a missing answer would be in its language, not the page's.
export function missingChoice() {
  if (!ticked().length) return say("Tick at least one column of notes.", "请至少勾选一个文本列。");
  if (!patientColumn.value)
    return say("Choose the column that tells patients apart.", "请选择患者编号所在的列。");
}

export function choices() {
  return {
    is_chosen: true,
    sheet: $("#sheet").value || null,
    text_columns: ticked(),
    patient_column: patientColumn.value === EACH_ROW ? null : patientColumn.value,
    date_column: dateColumn.value || null,
    concepts: $("#concepts").value,
  };
}

$("#sheet").addEventListener("change", offerColumns);
$("#text-columns").addEventListener("change", withholdTextColumns);
