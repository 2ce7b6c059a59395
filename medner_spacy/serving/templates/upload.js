// Sending a file, and reading the answer's events as they come.
import { say } from "./language.js";
import { refused, unreachable } from "./problems.js";

// The server sends a line every half second, even when it has no news.
const SILENCE_MS = 120_000;

async function readEvents(response, onEvent) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    let timer;
    const silence = new Promise((_, reject) => (timer = setTimeout(reject, SILENCE_MS)));
    const { done, value } = await Promise.race([reader.read(), silence]).finally(() =>
      clearTimeout(timer),
    );
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) onEvent(JSON.parse(line));
  }
}

async function whyItBroke(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
    return unreachable();
  } catch {
    return say(
      "The file has changed or moved. Choose it again.",
      "文件已被修改或移动，请重新选择。",
    );
  }
}

// Gives the words of what went wrong on the way, if anything did. Aborting cancels the work.
export async function upload(file, choices, signal, onEvent) {
  const headers = {
    "Medner-Upload": encodeURIComponent(JSON.stringify({ name: file.name, ...choices })),
  };

  async function exchange() {
    try {
      const response = await fetch("file", { method: "POST", headers, body: file, signal });
      return response.ok ? await readEvents(response, onEvent) : refused(response.status);
    } catch {
      return whyItBroke(file);
    }
  }
  // A browser puts a tab in the background to sleep, unless it holds a lock.
  return navigator.locks
    ? navigator.locks.request("upload", { mode: "shared" }, exchange)
    : exchange();
}
