// The page's language. Speech is never translated.

import { features, Refusal } from "./api.js";
import { element } from "./elements.js";
import { REFUSALS, WORDS } from "./words.js";

/** @typedef {keyof typeof WORDS} Word */

let isChinese = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");

/** @returns {string} */
export const language = () => (isChinese ? "zh" : "en");

/** In English, `{0|story|stories}` agrees with the number. @param {Word} key @param {(string | number)[]} values */
export function say(key, ...values) {
  return WORDS[key][isChinese ? 0 : 1].replace(/\{(\d)(?:\|(.*?)\|(.*?))?\}/g, (_, place, one, many) => {
    const value = values[place];
    return `${value.toLocaleString()}${one ? ` ${value === 1 ? one : many}` : ""}`;
  });
}

/** The word for one of the server's values, of which a later release may add more. @param {string} kind @param {string} value */
export function sayValue(kind, value) {
  const key = `${kind} ${value}`;
  return Object.hasOwn(WORDS, key) ? say(/** @type {Word} */ (key)) : value;
}

/** A label that follows the language, for forms, which are never built again. @param {Word} key */
export function label(key) {
  const made = element("span", {}, say(key));
  made.dataset.says = key;
  return made;
}

/** @param {ParentNode} root */
export function relabel(root) {
  for (const each of root.querySelectorAll("[data-says]")) {
    each.textContent = say(/** @type {Word} */ (each.getAttribute("data-says")));
  }
}

export function switchLanguage() {
  isChinese = !isChinese;
  localStorage.setItem("language", language());
}

/** A value of `review`, or of the filter for it. @param {string} reason */
export const sayReason = (reason) => features.reasons[reason]?.[language()] ?? sayValue("review", reason);

/** Why a request failed. @param {unknown} error */
export function causeOf(error) {
  if (!(error instanceof Refusal)) return say("unreachable");
  const [chinese, english] = REFUSALS[error.reason] ?? REFUSALS[error.line ? "list_line" : "malformed"];
  const given = error.message.replace(/^line:\d+: /, "");
  const cause = isChinese ? chinese : (english ?? `${given.replace(/^[a-z]/, (first) => first.toUpperCase())}.`);
  return error.line ? say("atLine", String(error.line), cause) : cause;
}
