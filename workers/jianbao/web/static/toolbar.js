// The dates, the downloads and the filters in force. None of it waits for the server.

/** @import { Filter } from "./filters.js" */

import { addressOf } from "./api.js";
import { briefQuery } from "./arrangement.js";
import { byId, element, fill, inputById, link } from "./elements.js";
import { FILTERS, filterBy, filters, isFiltered, NO_FILTERS, query } from "./filters.js";
import { language, say, sayReason } from "./language.js";
import { daysAgo, zone } from "./times.js";
import { saveAsTopic } from "./topics.js";

const DATES = /** @type {const} */ (["since", "until"]);
const DIGEST_EVENTS = 500;

/** Headlines, for the filters whose value is an id. @type {Map<string, string>} */
export const titles = new Map();

/** @param {Filter} key */
function chip(key) {
  const value = filters[key];
  const isId = ["story", "event", "alert"].includes(key);
  const shown = isId ? titles.get(`${key} ${value}`) : key === "review" ? sayReason(value) : value;
  const kind = say(`filter ${key}`);
  const properties = { className: "chip", name: key, title: say("remove"), onclick: () => filterBy({ [key]: "" }) };
  return element("button", properties, element("small", {}, kind), shown && element("bdi", {}, shown));
}

export function showChips() {
  const clear = link("clear", say("clear"), () => filterBy(NO_FILTERS));
  const save = (filters.search.trim() || filters.name) && link("save-topic", say("saveTopic"), saveAsTopic);
  fill(byId("chips"), ...FILTERS.filter((key) => filters[key]).map(chip), isFiltered() && clear, save);
}

/** @param {number} events How many of a digest's events the reader has asked to see. */
export function showDownloads(events) {
  const asked = { ...query(), language: /** @type {"zh" | "en"} */ (language()) };
  const brief = { ...asked, ...briefQuery(), limit: Math.max(events, DIGEST_EVENTS) };
  const addresses =
    filters.tab === "digest"
      ? {
          Word: addressOf("/api/digest", { ...brief, format: "docx" }),
          HTML: addressOf("/api/digest", { ...brief, format: "html" }),
          Markdown: addressOf("/api/digest", { ...brief, format: "markdown" }),
        }
      : {
          Excel: addressOf("/api/export", { ...asked, format: "xlsx" }),
          CSV: addressOf("/api/export", { ...asked, format: "csv" }),
        };
  const links = Object.entries(addresses).map(([name, href]) =>
    element("a", { className: "action", name, href, download: "" }, name),
  );
  fill(byId("downloads"), say("download"), ...links);
}

export function showDates() {
  byId("toolbar").hidden = filters.tab === "lists";
  Object.assign(byId("zone"), { textContent: zone(), title: say("zone") });
  for (const key of DATES) {
    const input = inputById(key);
    const date = filters[key].slice(0, 10);
    input.ariaLabel = say(`filter ${key}`);
    // Setting a date that is half typed would wipe it.
    if (input.value !== date && !(input === document.activeElement && !isWhole(input))) input.value = date;
  }
  const spans = [1, 7, 30].map((days) => {
    const choose = () => filterBy({ since: daysAgo(days - 1), until: "" });
    return link(`days-${days}`, days > 1 ? say("days", days) : say("today"), choose);
  });
  fill(byId("spans"), ...spans);
}

/** A day of 0, or a year of 0020, is on its way to another. @param {HTMLInputElement} input */
const isWhole = (input) => input.validity.valid;

for (const key of DATES) {
  const input = inputById(key);
  input.onchange = () => isWhole(input) && filterBy({ [key]: input.value }, "typing");
}
