// A language model's draft, beside the extract, for an editor to accept.

/** @import { Card } from "openapi" */

import { send } from "./api.js";
import { correct } from "./corrections.js";
import { badge, element, link, speech } from "./elements.js";
import { oneAtATime } from "./forms.js";
import { causeOf, say } from "./language.js";

/** It goes once either text has been corrected, and the correction form still has it. @param {Card} story */
export function offer(story) {
  const { draft, id, version } = story;
  if (!draft?.is_open) return false;
  const problem = element("p", { className: "problem", role: "alert" });
  const accept = oneAtATime(async () => {
    try {
      await send("post", "/api/stories/{id}/corrections", { id }, { ...draft.display, version });
    } catch (error) {
      problem.textContent = `${say("notSaved")} ${causeOf(error)}`;
    }
  });
  return element(
    "aside",
    { className: "offer" },
    element("div", { className: "byline" }, badge("written", say("modelDraft"), draft.model), say("unchecked")),
    speech("h4", "", draft.display.headline),
    speech("p", "", draft.display.summary),
    element(
      "div",
      { className: "actions" },
      link("accept", say("accept"), () => accept()),
      link("accept-part", say("acceptPart"), () => correct(story)),
    ),
    problem,
  );
}
