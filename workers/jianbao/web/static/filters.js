// The reader's filters, which live in the address: Back undoes one, and a bookmark keeps them.

import { zone } from "./times.js";

export const NO_FILTERS = {
  topic: "",
  search: "",
  channel: "",
  name: "",
  speaker: "",
  review: "",
  event: "",
  story: "",
  alert: "",
  since: "",
  until: "",
};
/** @typedef {keyof typeof NO_FILTERS} Filter */
export const FILTERS = /** @type {Filter[]} */ (Object.keys(NO_FILTERS));

/** Beside the filters: the view, the `line` to open one `story` at, and whether a digest has all `events`. */
export const filters = { ...NO_FILTERS, tab: "", line: "", events: "" };
const KEYS = /** @type {(keyof typeof filters)[]} */ (Object.keys(filters));

/** It has `leave` before the reader chooses another address, `change` after any change, and `arranged` for a brief. */
export const address = new EventTarget();

function read() {
  const given = new URLSearchParams(location.search);
  for (const key of KEYS) filters[key] = given.get(key) ?? "";
  if (!["events", "digest", "lists"].includes(filters.tab)) filters.tab = "";
  address.dispatchEvent(new Event("change"));
}

export const isFiltered = () => FILTERS.some((key) => filters[key]);

/**
 * What is still being typed takes one place in the history, and a redirect takes none.
 * @param {Partial<typeof filters>} changed @param {"choice" | "typing" | "redirect"} [how]
 */
export function filterBy(changed, how = "choice") {
  const next = Object.entries({ ...filters, alert: "", line: "", ...changed }).filter(([, value]) => value !== "");
  const url = new URL(next.length ? `?${new URLSearchParams(next)}` : "./", location.href);
  if (url.href === location.href) return;
  const replaces = how === "redirect" || (how === "typing" && history.state?.isTyping);
  if (!replaces) address.dispatchEvent(new Event("leave"));
  history[replaces ? "replaceState" : "pushState"]({ isTyping: how === "typing" }, "", url);
  read();
}

/** Leaves every filter for one story, or one event's. @param {Partial<typeof filters>} chosen */
export const showOnly = (chosen) => filterBy({ ...NO_FILTERS, tab: "", ...chosen });

/** The filters as the server takes them. */
export function query() {
  const { topic, search, channel, name, speaker, review, event, story, since, until } = filters;
  // The server says what is wrong with an event that is no number.
  const number = /** @type {number} */ (/** @type {unknown} */ (event));
  return {
    topic,
    search,
    channel: [channel],
    name: [name],
    speaker,
    review,
    event: number,
    story,
    since,
    until,
    zone: zone(),
  };
}

history.scrollRestoration = "manual";
addEventListener("popstate", read);
read();
