// Events, a name's coverage and a watched name's sentences.

/** @import { Event, NameCoverage, Quote, WatchedName } from "openapi" */
/** @import { Child, Piece } from "./elements.js" */

import { chart } from "./chart.js";
import { badge, channelName, element, link, speech } from "./elements.js";
import { inEither, readsEnglish, translatedBadge } from "./english.js";
import { filterBy, showOnly } from "./filters.js";
import { say } from "./language.js";
import { nameButtons, reviewMark } from "./story.js";
import { timeOfDay } from "./times.js";

/** @param {Child[]} children */
export const heading = (...children) => element("h2", {}, ...children);

/** @template T @param {string} key @param {T} content @param {(content: T) => HTMLElement} build @returns {Piece} */
export const piece = (key, content, build) => ({ key, content, build: () => build(content) });

/** @param {string} key @param {string} text */
export const note = (key, text) => piece(key, text, () => element("p", { className: "empty" }, text));

/** @param {number} left @param {() => void} onclick */
export const moreEvents = (left, onclick) =>
  piece("more", left, () =>
    element("button", { className: "action wide", name: "more", onclick }, say("moreEvents", left)),
  );

/** @param {Event} event */
export function eventCard(event) {
  const open = () => filterBy({ tab: "", event: String(event.id) });
  const authors = [event.headline_by, event.summary_by];
  const first = () => badge("watched", say("first"));
  const airings = event.channels.map(({ channel, count, times }) =>
    element(
      "li",
      {},
      channelName(channel),
      timeOfDay(times[0]),
      count > 1 && `×${count}`,
      event.channels.length > 1 && times[0] === event.time && channel === event.first && first(),
    ),
  );
  // A digest lists only the airings of its span, and the first of all may be before that.
  if (!event.channels.some(({ channel, times }) => channel === event.first && times[0] === event.time)) {
    airings.unshift(element("li", {}, channelName(event.first), timeOfDay(event.time), first()));
  }
  const english = new Map(Object.entries(event.translations ?? {}));
  /** @param {"p" | "li"} tag @param {string} className @param {string} chinese */
  const text = (tag, className, chinese) => inEither(tag, className, chinese, english.get(chinese));
  /** @param {string} headline */
  const opener = (headline) => element("button", { name: "open", onclick: open }, headline);
  const others = event.other_headlines.map((headline) => text("li", "", headline));
  return element(
    "article",
    { id: `event-${event.id}`, className: "event" },
    element(
      "div",
      { className: "byline" },
      element("b", {}, say("coverage", event.channels.length, event.airings)),
      authors.includes("editor") && badge("edited", say("corrected")),
      authors.includes("model") && badge("written", say("byModel")),
      english.size && readsEnglish() && translatedBadge(),
    ),
    inEither("h3", "", event.headline, english.get(event.headline), opener),
    text("p", "summary", event.summary),
    ...(event.other_summaries ?? []).map((summary) => text("p", "summary", summary)),
    event.excerpt && text("p", "excerpt", event.excerpt),
    reviewMark(event.review ?? []),
    others.length && speech("ul", "others", ...others),
    element("ul", { className: "airings" }, ...airings),
  );
}

/** @param {NameCoverage} coverage */
function nameCard(coverage) {
  const { name, stories, channels, days, alongside, is_capped, earlier } = coverage;
  return element(
    "article",
    { id: "name", className: "coverage" },
    speech("h3", "", name),
    element("p", { className: "byline" }, say(is_capped ? "nameCapped" : "nameTotal", stories, channels.length)),
    days.length && chart(coverage),
    earlier && element("p", { className: "empty" }, say("beforeChart", earlier)),
    alongside.length && heading(say("alongside")),
    nameButtons(alongside, alongside.length),
  );
}

/** @param {WatchedName} watched */
export function watchedCard({ name, mentions, quotes }) {
  /** @param {Quote} quote @param {number} number */
  const quoted = ({ sentence, channel, time, story, translation }, number) => {
    const open = story && link(`open-${number}`, say("openStory"), () => showOnly({ story }));
    return [
      inEither("p", "", sentence, translation),
      element(
        "div",
        { className: "byline" },
        channelName(channel),
        timeOfDay(time),
        translation && readsEnglish() && translatedBadge(),
        open,
      ),
    ];
  };
  const title = element("h3", {}, speech("span", "", name), badge("", say("mentions", mentions)));
  return element("article", { id: `watched-${name}`, className: "alert" }, title, ...quotes.flatMap(quoted));
}

/** @param {Event[]} events */
export const eventPieces = (events) => events.map((event) => piece(`event ${event.id}`, event, eventCard));

/** @param {NameCoverage} coverage */
export const namePiece = (coverage) => piece("name", coverage, nameCard);

/**
 * @param {{ items: Event[], total: number, is_capped?: boolean }} page
 * @param {string | null | undefined} since Where the server began the span, if the reader did not say.
 * @param {() => void} more
 */
export function eventsView({ items, total, is_capped }, since, more) {
  const title = () =>
    heading(say("events"), ` ${total.toLocaleString()}`, since && element("span", {}, "· ", timeOfDay(since), " –"));
  return [
    piece("heading", [total, since], title),
    ...(total ? eventPieces(items) : [note("none", say("noEvents"))]),
    ...(total > items.length ? [moreEvents(total - items.length, more)] : []),
    ...(is_capped ? [note("capped", say("eventsCapped"))] : []),
  ];
}
