// A short question in a dialog, with one button that acts on the answer.

/** @import { Child } from "./elements.js" */
/** @import { Word } from "./language.js" */

import { byId, element } from "./elements.js";
import { action, oneAtATime } from "./forms.js";
import { causeOf, label, say } from "./language.js";
import { currentFocus, refocus } from "./place.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("question"));

/**
 * It closes once `act` is done. If that fails, or gives a text, it stays and says why.
 * @param {Word} verb @param {Child[]} fields @param {() => Promise<string | undefined>} act
 */
export function ask(verb, fields, act) {
  const problem = element("p", { className: "problem", role: "alert" });
  const cancel = action("cancel", () => dialog.close());
  const submit = element("button", { className: "action main" }, label(verb));
  const form = element("form", {}, ...fields, problem, element("div", { className: "buttons" }, cancel, submit));
  const opener = currentFocus();
  const run = oneAtATime(async () => {
    problem.textContent = (await act().catch(causeOf)) ?? "";
    if (!problem.textContent) dialog.close();
  });
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  dialog.replaceChildren(form);
  dialog.ariaLabel = say(verb);
  dialog.onclose = () => {
    if (dialog.open) return; // another question has taken its place
    dialog.replaceChildren();
    refocus(opener);
  };
  dialog.showModal();
}
