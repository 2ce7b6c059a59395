// What can go wrong with a request. The API's own `detail` is English, and meant for programmers.
import { say } from "./language.js";

export const unreachable = () =>
  say(
    "The server does not answer. Is medner serve still running?",
    "服务器没有响应。请确认 medner serve 仍在运行。",
  );

export const failed = () =>
  say(
    "The server could not finish. Its log says where it failed.",
    "服务器处理失败。出错位置见服务器的日志。",
  );

export function refused(status) {
  if (status === 500) return failed();
  if (status === 413) return say("It is too large for the server.", "内容过大，服务器无法接收。");
  if (status === 429 || status === 503) {
    return say("The server is busy. Try again in a while.", "服务器正忙，请稍后再试。");
  }
  return say(`The request was refused (HTTP ${status}).`, `请求被拒绝（HTTP ${status}）。`);
}
