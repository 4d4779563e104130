// The digest: its overview and its sections, in which an editor picks, drops and moves events.

/** @import { Digest, Event, Section } from "openapi" */
/** @import { Piece } from "./elements.js" */

import { features, get, Refusal, send } from "./api.js";
import { arrangement, briefQuery, keep, rearrange } from "./arrangement.js";
import { ask } from "./dialog.js";
import { element, link, speech } from "./elements.js";
import { address, filterBy, filters } from "./filters.js";
import { action } from "./forms.js";
import { label, language, say } from "./language.js";
import { eventCard, heading, moreEvents, note, piece, watchedCard } from "./panels.js";
import { timeOfDay, zone } from "./times.js";

const SPARE_AT_ONCE = 10;
const MOST_SPARE = 500;
const MOST_EVENTS = 500;

/** How many more events are on offer under each topic. @type {Map<string, number>} */
const offered = new Map();

address.addEventListener("change", () => offered.clear());

/** @param {number} limit @param {AbortSignal} signal @returns {Promise<Digest>} */
export async function loadDigest(limit, signal) {
  try {
    return await get("/api/digest", { ...briefQuery(), limit, spare: Math.max(0, ...offered.values()) }, signal);
  } catch (error) {
    // A topic that had picks has been renamed or deleted, or the picks are of another archive.
    const isStale = error instanceof Refusal && (error.reason === "no_topic" || error.reason === "no_event");
    if (isStale && arrangement().picks) keep({});
    throw error;
  }
}

/** @param {Section} section */
function change({ stories, before }) {
  if (typeof before !== "number") return say("noEarlier");
  const more = stories - before;
  return more ? say("change", `${more > 0 ? "+" : "−"}${Math.abs(more)}`, before) : say("noChange");
}

/** A row for each topic. All the bars have one scale. @param {Pick<Digest, "topics" | "steps">} digest */
function overview({ topics = [], steps = [] }) {
  const highest = Math.max(1, ...topics.flatMap(({ counts }) => counts));
  const isDaily = steps.length > 2 && steps.slice(1).every((step) => step.slice(11, 16) === "00:00");
  const names = steps.map((at) => (isDaily ? at.slice(5, 10).split("-").map(Number).join("/") : at.slice(11, 16)));
  /** @param {number} count @param {number} step */
  const bar = (count, step) => {
    const made = element("span", { title: `${names[step]}: ${count}` }, count ? String(count) : "");
    made.style.setProperty("--share", String(count / highest));
    return made;
  };
  /** @param {Section} section */
  const row = (section) => {
    const ariaLabel = section.counts.map((count, step) => `${names[step]}: ${count}`).join(", ");
    const open = () => filterBy({ topic: section.name, tab: "" });
    return element(
      "tr",
      {},
      element("th", { scope: "row", lang: "zh" }, link(section.name, section.name, open)),
      element("td", {}, String(section.stories)),
      element("td", {}, change(section)),
      element("td", {}, element("div", { className: "spark", role: "img", ariaLabel }, ...section.counts.map(bar))),
    );
  };
  const columns = [say("filter topic"), say("stories"), say("changeColumn"), `${names[0]} – ${names.at(-1)}`];
  const head = element("tr", {}, ...columns.map((text) => element("th", { scope: "col" }, text)));
  return element("article", { id: "overview" }, element("table", {}, head, ...topics.map(row)));
}

function sendBrief() {
  const boxes = features.addresses.map((value) => element("input", { type: "checkbox", value }));
  if (boxes.length === 1) boxes[0].checked = true;
  const rows = boxes.map((box) => element("label", { className: "check" }, box, box.value));
  const asked = { ...briefQuery(), limit: MOST_EVENTS, language: /** @type {"zh" | "en"} */ (language()) };
  ask("send", [element("fieldset", {}, element("legend", {}, label("sendTo")), ...rows)], async () => {
    const to = boxes.filter((box) => box.checked).map((box) => box.value);
    if (!to.length) return say("chooseAddress");
    await send("post", "/api/digest/send", asked, { to });
    const result = document.getElementById("sent");
    if (result) result.textContent = say("sent", to.join(", "));
  });
}

/** The title, and what can be done with the whole brief. @param {{ hasTopics: boolean, isArranged: boolean }} state */
function controls({ hasTopics, isArranged }) {
  const ariaLabel = say("briefTitle");
  const title = element("input", { name: "title", maxLength: 200, placeholder: ariaLabel, ariaLabel, lang: "zh" });
  title.value = arrangement().title ?? "";
  title.oninput = () => keep({ ...arrangement(), title: title.value });
  const isAll = filters.events === "all";
  const toggle = () => filterBy({ events: isAll ? "" : "all" });
  return element(
    "div",
    { id: "brief", className: "buttons" },
    title,
    isArranged && link("reset", say("resetBrief"), () => keep({ title: title.value })),
    (isAll || (hasTopics && !filters.topic)) && link("all", say(isAll ? "byTopic" : "allEvents"), toggle),
    features.addresses.length && action("send", sendBrief),
    element("span", { id: "sent", className: "result saved", role: "status" }),
  );
}

/** @param {number[]} ids @param {number} id @param {number} step */
function moved(ids, id, step) {
  const others = ids.filter((each) => each !== id);
  return ids.includes(id) ? others.toSpliced(Math.max(ids.indexOf(id) + step, 0), 0, id) : ids;
}

/** The digest that is shown. A card that has not changed outlives the one it was built from. @type {Digest} */
let latest;

/** @param {string} topic @param {Event} event */
function item(topic, event) {
  /** @param {"moveUp" | "moveDown" | "dropItem"} key @param {(ids: number[]) => number[]} step */
  const button = (key, step) => link(key, say(key), () => rearrange(latest, topic, step));
  const card = eventCard(event);
  card.querySelector(".byline")?.append(
    element(
      "span",
      { className: "actions" },
      button("moveUp", (ids) => moved(ids, event.id, -1)),
      button("moveDown", (ids) => moved(ids, event.id, 1)),
      button("dropItem", (ids) => ids.filter((id) => id !== event.id)),
    ),
  );
  return card;
}

/** @param {string} topic @param {Event} event */
function spareItem(topic, { id, headline, summary, time }) {
  const add = link("pick", say("pickItem"), () => rearrange(latest, topic, (ids) => [...ids, id]));
  const text = speech("span", "", headline);
  text.title = summary;
  return element("p", { className: "spare" }, timeOfDay(time), text, add);
}

/** @param {string} topic @param {Event[]} events @param {number} left @returns {Piece[]} */
function sectionPieces(topic, events, left) {
  const spare = (latest.spare?.[topic] ?? []).slice(0, offered.get(topic) ?? 0);
  const offer = () => {
    offered.set(topic, Math.min(spare.length + SPARE_AT_ONCE, MOST_SPARE));
    address.dispatchEvent(new CustomEvent("arranged"));
  };
  const more = { ...moreEvents(left - spare.length, offer), key: `more ${topic}` };
  return [
    ...events.map((event) => piece(`event ${topic} ${event.id}`, event, () => item(topic, event))),
    ...spare.map((event) => piece(`spare ${topic} ${event.id}`, event, () => spareItem(topic, event))),
    ...(left > spare.length && spare.length < MOST_SPARE ? [more] : []),
  ];
}

/** @param {Section} section */
function topicPieces({ name, search, stories, events, elsewhere, more_events }) {
  const title = () => element("h2", { className: "topic" }, speech("b", "", name), element("small", {}, search));
  return [
    piece(`topic ${name}`, search, title),
    ...(stories ? [] : [note(`none ${name}`, say("noEvents"))]),
    ...sectionPieces(name, events, more_events),
    ...(elsewhere ? [note(`elsewhere ${name}`, say("elsewhere", elsewhere))] : []),
  ];
}

/** @param {Digest} digest @param {() => void} more */
function everyEvent({ events, more_events }, more) {
  const total = events.length + more_events;
  const isPicked = Boolean(arrangement().picks);
  return [
    piece("events", total, () => heading(say("events"), ` ${total.toLocaleString()}`)),
    ...(total ? sectionPieces("", events, isPicked ? more_events : 0) : [note("none", say("noEvents"))]),
    ...(more_events && !isPicked ? [moreEvents(more_events, more)] : []),
  ];
}

/** @param {Digest} digest @param {() => void} more */
export function digestView(digest, more) {
  const { since, until, stories, watched, topics = [], steps } = digest;
  const count = () => element("small", {}, `${zone()} · ${say("storyCount", stories)}`);
  const span = () => element("p", { className: "span" }, timeOfDay(since), " – ", timeOfDay(until), count());
  const state = { hasTopics: topics.length > 0, isArranged: Boolean(arrangement().picks), at: location.search };
  const names = [
    ...(watched.length ? [piece("watched", 0, () => heading(say("watched")))] : []),
    ...watched.map((each) => piece(`watched ${each.name}`, each, watchedCard)),
  ];
  latest = digest;
  const counts = { topics: topics.map((each) => ({ ...each, events: [] })), steps };
  return [
    piece("span", [since, until, stories], span),
    piece("controls", state, controls),
    ...(topics.length
      ? [piece("overview", counts, overview), ...topics.flatMap(topicPieces), ...names]
      : [...names, ...everyEvent(digest, more)]),
  ];
}
