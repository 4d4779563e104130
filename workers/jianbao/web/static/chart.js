// A name's stories by day, as bars that are stacked by channel.

/** @import { Day, NameCoverage } from "openapi" */

import { element } from "./elements.js";
import { filterBy } from "./filters.js";
import { say } from "./language.js";

const COLOURS = 6;

/** @param {Day} day */
const total = (day) => Object.values(day.channels).reduce((sum, count) => sum + count, 0);

/** Every bar has its figure and its date. Many days scroll sideways, from the latest. @param {NameCoverage} coverage */
export function chart({ days, channels }) {
  const named = channels.slice(0, channels.length > COLOURS ? COLOURS - 1 : COLOURS).map(([channel]) => channel);
  /** @param {string} channel */
  const colour = (channel) => (named.includes(channel) ? named.indexOf(channel) : COLOURS - 1);
  const highest = Math.max(...days.map(total));

  /** @param {Day} day */
  const bar = (day) => {
    const counts = Object.entries(day.channels).sort(([a], [b]) => colour(b) - colour(a));
    const pieces = counts.map(([channel, count]) => {
      const piece = element("span", { className: `series-${colour(channel)}` });
      piece.style.setProperty("--share", String(count / highest));
      return piece;
    });
    const title = [day.date, ...counts.map((each) => each.join(" "))].join("\n");
    const onclick = () => filterBy({ since: day.date, until: day.date });
    const properties = { name: day.date, title, ariaLabel: title, disabled: !counts.length, onclick };
    const figure = counts.length && element("b", {}, String(total(day)));
    const date = element("small", {}, day.date.slice(5).split("-").map(Number).join("/"));
    return element("button", properties, figure, ...pieces, date);
  };

  const others = channels.slice(named.length).reduce((sum, [, count]) => sum + count, 0);
  const series = [...channels.slice(0, named.length), ...(others ? [[say("others"), others]] : [])];
  const keys = series.map(([channel, count], number) =>
    element(
      "span",
      {},
      element("i", { className: `series-${number}` }),
      element("bdi", {}, String(channel)),
      element("b", {}, String(count)),
    ),
  );
  const bars = element("div", { className: "bars" }, element("div", {}, ...days.map(bar)));
  return element("figure", { className: "chart" }, bars, element("figcaption", {}, ...keys));
}
