// A machine's English, in the place of the Chinese, for those who read the page in English.

/** @import { Card, Line } from "openapi" */
/** @import { Child } from "./elements.js" */

import { send } from "./api.js";
import { badge, element, link, speech } from "./elements.js";
import { causeOf, language, say } from "./language.js";

/** Whether translations are shown at all. */
export const readsEnglish = () => language() === "en";

/** @param {keyof HTMLElementTagNameMap} tag @param {string} className @param {Child[]} children */
export const english = (tag, className, ...children) => element(tag, { className, lang: "en" }, ...children);

export const translatedBadge = (model = "") => badge("written", say("translated"), model);

/**
 * A text's English with its Chinese as the tooltip, or else the Chinese.
 * @param {keyof HTMLElementTagNameMap} tag @param {string} className @param {string} chinese
 * @param {string | null | undefined} translation @param {(text: string) => Child} [wrap]
 */
export function inEither(tag, className, chinese, translation, wrap = (text) => text) {
  if (!(translation && readsEnglish())) return speech(tag, className, wrap(chinese));
  return Object.assign(english(tag, className, wrap(translation)), { title: chinese });
}

/** Asks for a transcript's translation, and says how far that is. @param {Card} story @param {Line[]} lines */
export function transcriptTranslation(story, lines) {
  if (!readsEnglish()) return false;
  const missing = lines.filter((line) => !line.translation).length;
  const status = element("span", { role: "status" });
  const ask = () =>
    send("post", "/api/stories/{id}/translation", { id: story.id }, { language: "en" }).catch((error) => {
      status.textContent = causeOf(error);
    });
  const isBusy = story.lines_tried !== null && story.lines_tried < lines.length;
  if (isBusy) status.textContent = say("translating", story.lines_tried ?? 0, lines.length);
  else if (story.lines_tried !== null && missing) status.textContent = say("untranslated", missing);
  const action = say(story.lines_tried === null ? "translate" : "retry");
  return element(
    "p",
    { className: "translating" },
    missing < lines.length && translatedBadge(),
    status,
    missing && !isBusy && link("translate", action, ask),
  );
}
