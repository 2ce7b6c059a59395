// From a dropped file to its results: read its columns, ask about them, and then tag it.
import { choices, missingChoice, offerChoices } from "./choices.js";
import { say } from "./language.js";
import { clearOutcome, follow, hasUnsavedResults, showOutcome, showStage } from "./outcome.js";
import { failed } from "./problems.js";
import { upload } from "./upload.js";

const picker = $("#file");
const limit = Number(picker.dataset.limit);
let file, request;

function showProblem(words) {
  $("#file-problem").hidden = !words;
  $("#file-problem").replaceChildren(words ?? "");
  if (words) $("#file-problem").scrollIntoView({ block: "nearest" });
}

function setWorking(isWorking) {
  $("#working").hidden = !isWorking;
  $("#choices > fieldset").disabled = isWorking;
  if (isWorking) $("#cancel").focus();
}

function reset() {
  request?.abort();
  setWorking(false);
  showProblem();
  clearOutcome();
  $("#naming").hidden = true;
}

// The latest of each kind of event, and the words of any `problem`. Nothing if it was cancelled.
async function send(wanted) {
  reset();
  const own = (request = new AbortController());
  const latest = {};
  showStage({ stage: "sending" });
  setWorking(true);
  const problem = await upload(file, wanted, own.signal, (event) => {
    Object.assign(latest, event);
    follow(event);
  });
  if (own.signal.aborted) return;
  own.abort(); // After a silence, the connection is still open.
  setWorking(false);
  return { ...latest, problem: latest.error ? say(latest.error.en, latest.error.zh) : problem };
}

async function readColumns(textColumns) {
  const answer = await send({ text_columns: textColumns });
  if (!answer) return;
  const { sheets, error, problem } = answer;
  $("#naming").hidden = error?.kind !== "no_header";
  if (!sheets) return showProblem(problem ?? failed());
  if (sheets.some((sheet) => sheet.is_tagged)) {
    return showProblem(
      say(
        "This file holds findings. Give the notes instead.",
        "这个文件是识别结果。请上传原始病历。",
      ),
    );
  }
  offerChoices(sheets);
}

async function makeTables() {
  if (missingChoice()) return showProblem(missingChoice());
  const answer = await send(choices());
  if (!answer) return;
  if (answer.totals) showOutcome(answer.totals, file.name);
  if (!answer.totals?.patients) showProblem(answer.problem ?? failed());
}

function faultOf(files) {
  if (files.length > 1) return say("Give one file at a time.", "每次只能上传一个文件。");
  if (!picker.accept.split(",").some((suffix) => file.name.toLowerCase().endsWith(suffix))) {
    return say("Give an Excel or CSV file.", "请上传 Excel 或 CSV 文件。");
  }
  if (file.size > limit) {
    return say(
      `The file is larger than ${limit / 1e6} MB. Give it in parts, or use medner tag.`,
      `文件超过 ${limit / 1e6} MB。请分成几个文件，或使用 medner tag 命令。`,
    );
  }
}

function take(files) {
  if (!files.length) return;
  [file] = files;
  location.hash = "spreadsheet";
  $("#file-name").textContent = file.name;
  $("#choices").hidden = true;
  reset();
  if (faultOf(files)) showProblem(faultOf(files));
  else readColumns([]);
}

function onSubmit(selector, action) {
  $(selector).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

// Anywhere on the page, since the browser would otherwise leave it to show the file.
function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#drop").classList.toggle("target", event.type === "dragover");
  if (event.type === "drop") take(event.dataTransfer.files);
}

for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag);
picker.addEventListener("change", () => {
  take(picker.files);
  picker.value = ""; // or choosing the same file again would be no change
});
onSubmit("#choices", makeTables);
onSubmit("#naming", () => readColumns([$("#typed-column").value.trim()].filter(Boolean)));
$("#cancel").addEventListener("click", reset);
addEventListener("beforeunload", (event) => {
  if (!$("#working").hidden || hasUnsavedResults()) event.preventDefault();
});
