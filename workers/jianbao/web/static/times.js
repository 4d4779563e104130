// A time of day always has its day, in the page's one zone. A place in a recording always has a plus.

import { features } from "./api.js";
import { element } from "./elements.js";
import { language, say } from "./language.js";

/** @typedef {number | null | undefined} Seconds */

const DAY_MS = 86_400_000;
const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The server's --time-zone, or else the reader's own. */
export const zone = () => features.zone ?? OWN_ZONE;

/** @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/** @param {Date | number} time @param {Intl.DateTimeFormatOptions} options */
function format(time, options, locale = language()) {
  const key = JSON.stringify([locale, zone(), options]);
  const made = formats.get(key) ?? new Intl.DateTimeFormat(locale, { ...options, timeZone: zone() });
  formats.set(key, made);
  return made.format(time);
}

/** As 2026-03-02. @param {Date | number} time */
export const dateOf = (time) => format(time, { year: "numeric", month: "2-digit", day: "2-digit" }, "sv");

/** @param {number} days */
export const daysAgo = (days) => new Date(Date.parse(dateOf(Date.now())) - days * DAY_MS).toISOString().slice(0, 10);

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.floor(Math.max(seconds, 0));
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  return parts
    .slice(parts[0] ? 0 : 1)
    .map((part) => String(part).padStart(2, "0"))
    .join(":");
}

/** @param {Seconds[]} seconds */
function offset(...seconds) {
  const known = seconds.filter((each) => typeof each === "number");
  const text = `+${known.map(clock).join("–")}`;
  return known.length ? element("time", { className: "offset", title: say("offset") }, text) : null;
}

/** @param {string | number | null | undefined} time */
export function timeOfDay(time, { withDay = true, withSeconds = false } = {}) {
  const aired = new Date(time ?? Number.NaN);
  if (Number.isNaN(aired.getTime())) return null;
  const [date, today] = [dateOf(aired), dateOf(Date.now())];
  const year = date.slice(0, 4) === today.slice(0, 4) ? undefined : "numeric";
  const day = date === today ? say("today") : format(aired, { year, month: "short", day: "numeric" });
  const second = withSeconds ? "2-digit" : undefined;
  const hour = format(aired, { hour: "2-digit", minute: "2-digit", second, hourCycle: "h23" });
  return element("time", { dateTime: aired.toISOString(), title: zone() }, withDay ? `${day} ${hour}` : hour);
}

/**
 * When something was on air, or else where it is in its recording, and when it was stored.
 * @param {{ time?: string | null, start?: Seconds, end?: Seconds, aired?: number }} item
 */
export function when({ time, start, end, aired }) {
  const onAir = timeOfDay(time);
  if (onAir) return [onAir];
  return [offset(start, end), aired && element("span", {}, `${say("stored")} `, timeOfDay(aired * 1000))];
}

/** When a sentence of a story was said. @param {{ time?: string | null, start?: Seconds }} story @param {Seconds} start */
export function whenSaid(story, start) {
  if (typeof start !== "number") return null;
  const said = Date.parse(story.time ?? "") + 1000 * (start - (story.start ?? start));
  return timeOfDay(said, { withDay: false, withSeconds: true }) ?? offset(start);
}
