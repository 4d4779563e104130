// What the forms share: buttons, one save at a time, and a question before typed text is lost.

/** @import { Word } from "./language.js" */

import { element } from "./elements.js";
import { label } from "./language.js";

/** Each open form's test of whether it has text that is not saved. @type {Set<() => boolean>} */
export const unsaved = new Set();

addEventListener("beforeunload", (event) => {
  if ([...unsaved].some((isUnsaved) => isUnsaved())) event.preventDefault();
});

/** @param {Word} key @param {() => unknown} onclick */
export const action = (key, onclick) =>
  element("button", { className: "action", type: "button", name: key, onclick }, label(key));

export const saveButton = () => element("button", { className: "action main", name: "save" }, label("save"));

/**
 * A step that is not begun again while it is under way, as after a double click.
 * @template {unknown[]} A
 * @param {(...values: A) => Promise<unknown>} step
 * @returns {(...values: A) => Promise<void>}
 */
export function oneAtATime(step) {
  let isBusy = false;
  return async (...values) => {
    if (isBusy) return;
    isBusy = true;
    await step(...values).finally(() => (isBusy = false));
  };
}
