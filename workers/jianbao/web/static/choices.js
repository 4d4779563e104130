// The views and the filters that the reader can choose from, with how many stories each has.

/** @import { Choices } from "openapi" */

import { byId, element, reconcile, typeClass } from "./elements.js";
import { filterBy, filters } from "./filters.js";
import { say } from "./language.js";
import { phrase } from "./topics.js";

/** @typedef {{ value: string, text: string, count?: string, className?: string }} Choice */

/** @param {string} id @param {"tab" | "channel" | "name" | "review" | "topic" | "search"} filter @param {Choice[]} choices */
function show(id, filter, choices) {
  const pieces = choices.map((choice) => {
    const { value, text, count, className = "" } = choice;
    const isChosen = value === filters[filter];
    const onclick = () => filterBy({ [filter]: isChosen && filter !== "tab" ? "" : value });
    const properties = { className, name: value || "all", ariaPressed: String(isChosen), onclick };
    const build = () => element("button", properties, element("bdi", {}, text), count && element("small", {}, count));
    return { key: value, content: [choice, isChosen], build };
  });
  reconcile(byId(id), pieces);
}

/** @param {Choices} choices */
export function showChoices({ channels, names, are_channels_capped, are_names_capped, topics, watched }) {
  /** @param {number} count @param {boolean} isCapped */
  const counted = (count, isCapped) => `${count.toLocaleString()}${isCapped ? "+" : ""}`;
  show("tabs", "tab", [
    { value: "", text: say("stories") },
    { value: "events", text: say("events") },
    { value: "digest", text: say("digest") },
    { value: "lists", text: say("lists") },
  ]);
  const followed = topics.map((value) => ({ value, text: value }));
  // A search finds a name in the stories that aired before it was watched, too.
  const sought = watched.map((text) => ({ value: phrase(text), text }));
  show("topics", "topic", followed);
  show("watched", "search", sought);
  for (const list of ["topics", "watched"].map(byId)) list.parentElement?.toggleAttribute("hidden", !list.firstChild);
  show("reviews", "review", [
    { value: "any", text: say("review any"), className: "needs-look" },
    { value: "none", text: say("review none"), className: "is-ready" },
  ]);
  show("channels", "channel", [
    { value: "", text: say("allChannels") },
    ...channels.map(([value, count]) => ({ value, text: value, count: counted(count, are_channels_capped) })),
  ]);
  const named = names.map(({ text, type, count }) => ({
    value: text,
    text,
    count: counted(count, are_names_capped),
    className: `name ${typeClass(type)}`,
  }));
  show("names", "name", named);
  byId("named").hidden = !names.length;
}
