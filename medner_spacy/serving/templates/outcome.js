// What comes back for a spreadsheet: progress, notices, and the files, which only this tab has.
import { counted, element, thousands } from "./dom.js";
import { say } from "./language.js";

const EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const STAGES = {
  sending: ["Sending the file…", "正在上传文件…"],
  reading: ["Reading the file…", "正在读取文件…"],
  writing: ["Writing the findings…", "正在写入识别结果…"],
  tabulating: ["Making the patient table…", "正在生成患者表…"],
};

const links = { findings: $("#download-findings"), patients: $("#download-patients") };
let pieces = { findings: [], patients: [] };
let isUnsaved = false;

export const hasUnsavedResults = () => isUnsaved;

export function clearOutcome() {
  pieces = { findings: [], patients: [] };
  isUnsaved = false;
  for (const link of Object.values(links)) {
    URL.revokeObjectURL(link.href);
    link.hidden = true;
  }
  $("#outcome").hidden = true;
  $("#notices").replaceChildren();
}

export function showStage({ stage, done, total }) {
  if (stage === "tagging") {
    const count = `${thousands(done)} / ${thousands(total)}`;
    $("#stage").replaceChildren(say(`Tagging the notes: ${count}`, `正在识别：${count}`));
    $("#progress").value = done / total;
  } else {
    $("#stage").replaceChildren(say(...STAGES[stage]));
    $("#progress").removeAttribute("value");
  }
}

function keepPiece({ download, piece }) {
  const binary = atob(piece);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  pieces[download].push(new Blob([bytes]));
}

export function follow(event) {
  if (event.stage) showStage(event);
  if (event.download) keepPiece(event);
  if (event.notice) $("#notices").append(element("li", "", say(event.notice.en, event.notice.zh)));
}

function offer(kind, fileName) {
  links[kind].href = URL.createObjectURL(new Blob(pieces[kind], { type: EXCEL }));
  links[kind].download = `${fileName.replace(/\.\w+$/, "")}.${kind}.xlsx`;
  links[kind].hidden = false;
}

// Without `patients`, only the findings were made.
export function showOutcome({ records, findings, skipped, patients }, fileName) {
  const en = [counted(records, "row"), counted(findings, "finding")];
  const zh = [`${thousands(records)} 行`, `${thousands(findings)} 个实体`];
  offer("findings", fileName);
  if (patients) {
    offer("patients", fileName);
    en.push(counted(patients, "patient"));
    zh.push(`${thousands(patients)} 位患者`);
  }
  $("#totals").replaceChildren(say(en.join(", "), zh.join("，")));
  $("#skipped").hidden = !skipped;
  $("#skipped").replaceChildren(
    say(
      `The results lack ${counted(skipped, "row")} that could not be read. The first are named below.`,
      `有 ${thousands(skipped)} 行无法读取，未计入结果。下方列出了最先出现的几行。`,
    ),
  );
  $("#outcome").hidden = false;
  $("#outcome").scrollIntoView({ block: "nearest" });
  isUnsaved = true;
}

for (const link of Object.values(links)) link.addEventListener("click", () => (isUnsaved = false));
