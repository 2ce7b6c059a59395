// The box for a note, and asking for its findings.
import { counted, thousands } from "./dom.js";
import { say } from "./language.js";
import { refused, unreachable } from "./problems.js";
import { hideResults, markStale, showResults } from "./results.js";

const PAUSE_MS = 300;
const EXAMPLE = `主诉：咳嗽、咳痰3天，无发热。
现病史：体温37.2℃，血压158/92mmHg。胸部CT示右下肺斑片影，考虑肺炎。
既往史：高血压10年，口服硝苯地平30mg每日1次。对青霉素过敏。
家族史：母亲有糖尿病。
医嘱：如出现呼吸困难，及时就诊。`;

const input = $("#text");
const limit = Number(input.dataset.limit);
const waitSeconds = Number(input.dataset.wait);
let request, timer;

function showStatus(words, className = "") {
  $("#status").replaceChildren(words);
  $("#status").className = className;
}

function showProblem(words) {
  hideResults();
  showStatus(words, "problem");
}

function dropRequest() {
  clearTimeout(timer);
  request?.abort();
  markStale();
  showStatus(say("Working…", "识别中…"), "working");
}

async function answerTo(text, signal) {
  const headers = { "Content-Type": "application/json" };
  // Half an emoji becomes one other character, which keeps the offsets.
  const body = JSON.stringify({ text: text.replace(/\p{Surrogate}/gu, "\ufffd") });
  try {
    const response = await fetch("tag", { method: "POST", headers, body, signal });
    return response.ok ? await response.json() : { problem: refused(response.status) };
  } catch {
    return { problem: unreachable() };
  }
}

function giveUp() {
  request.abort();
  showProblem(
    say(
      `No answer came in ${waitSeconds} seconds. Press “Find entities” to try again.`,
      `${waitSeconds} 秒内没有收到结果。请点击“识别”重试。`,
    ),
  );
}

async function tag() {
  dropRequest();
  const text = input.value;
  if (!text.trim()) {
    hideResults();
    return showStatus("");
  }
  // Offsets count code points, and a string's own indices count an emoji as two.
  const characters = Array.from(text.slice(0, 2 * limit + 1));
  if (characters.length > limit) {
    return showProblem(
      say(
        `This box takes up to ${thousands(limit)} characters. For more, give a spreadsheet.`,
        `文本框最多处理 ${thousands(limit)} 个字符。更多的文本请用表格上传。`,
      ),
    );
  }
  const { signal } = (request = new AbortController());
  timer = setTimeout(giveUp, 1000 * waitSeconds);
  const { entities, problem } = await answerTo(text, signal);
  if (signal.aborted) return;
  clearTimeout(timer);
  if (problem) return showProblem(problem);
  showResults(characters, entities);
  const count = entities.length;
  showStatus(say(counted(count, "entity", "entities"), `共 ${thousands(count)} 个实体`));
}

function tagSoon(event) {
  dropRequest();
  // While an input method is composing, the box holds pinyin.
  if (!event.isComposing) timer = setTimeout(tag, PAUSE_MS);
}

function replaceText(text) {
  const before = input.value;
  input.focus();
  input.select();
  // Setting `value` would empty the browser's undo history.
  if (text !== before) document.execCommand(text ? "insertText" : "delete", false, text);
  if (before && text !== before) $("#undo").hidden = false;
  tag();
}

function undo() {
  input.focus();
  document.execCommand("undo");
}

input.addEventListener("input", tagSoon);
input.addEventListener("compositionend", tagSoon);
// The whole page has one history, so after any other edit the button would undo that.
addEventListener("input", () => ($("#undo").hidden = true));
$("#tag").addEventListener("click", tag);
$("#example").addEventListener("click", () => replaceText(EXAMPLE));
$("#clear").addEventListener("click", () => replaceText(""));
$("#undo").addEventListener("click", undo);
