// How the editor has arranged the brief that the filters give. It lasts as long as the tab.

/** @import { Digest } from "openapi" */

import { address, filters, query } from "./filters.js";

/**
 * The span is kept too, or new stories would move it from under the picks.
 * @typedef {{ title?: string, since?: string, until?: string, picks?: Record<string, number[]> }} Arrangement
 */

const key = () => `brief ${JSON.stringify([query(), filters.events])}`;

/** @returns {Arrangement} */
export const arrangement = () => JSON.parse(sessionStorage.getItem(key()) ?? "{}");

/** @param {Arrangement} changed */
export function keep(changed) {
  sessionStorage.setItem(key(), JSON.stringify(changed));
  address.dispatchEvent(new Event("arranged"));
}

/** Changes one section's events. The others stay as they are shown. */
export function rearrange(
  /** @type {Digest} */ { since, until, topics = [], events },
  /** @type {string} */ topic,
  /** @type {(ids: number[]) => number[]} */ change,
) {
  const sections = topics.length ? topics : [{ name: "", events }];
  const shown = Object.fromEntries(sections.map(({ name, events }) => [name, events.map(({ id }) => id)]));
  const picks = { ...shown, ...arrangement().picks };
  keep({ ...arrangement(), since, until, picks: { ...picks, [topic]: change(picks[topic]) } });
}

/** The brief as the server takes it. */
export function briefQuery() {
  const { picks = {}, ...rest } = arrangement();
  const pick = Object.entries(picks).map(([topic, ids]) => `${topic}:${ids}`);
  return { ...query(), ...rest, pick, all_events: filters.events === "all" || undefined };
}
