// What each part of the page asks the server for, and how it shows the answer.

/** @import { AlertCard, Card, Choices, Event, Live } from "openapi" */
/** @import { Piece } from "./elements.js" */
/** @import { Page } from "./loading.js" */

import { alertCard } from "./alerts.js";
import { features, get } from "./api.js";
import { digestView, loadDigest } from "./brief.js";
import { showChoices } from "./choices.js";
import { loadRemoved } from "./cutting.js";
import { byId, reconcile } from "./elements.js";
import { filterBy, filters, isFiltered, query } from "./filters.js";
import { language, say } from "./language.js";
import { loadLists } from "./lists.js";
import { Pages } from "./loading.js";
import { onAirCard } from "./on-air.js";
import { eventPieces, eventsView, namePiece } from "./panels.js";
import { isBeingRead, steadily } from "./place.js";
import { storyCard } from "./story.js";
import { dateOf, zone } from "./times.js";
import { showChips, titles } from "./toolbar.js";

/** @type {Page<never>} */
const NOTHING = { items: [], total: 0, next: null };
/** @type {Choices} */
const NO_CHOICES = {
  channels: [],
  names: [],
  are_channels_capped: false,
  are_names_capped: false,
  topics: [],
  watched: [],
};

/** @type {string | null | undefined} */
let eventsSince;
let choices = NO_CHOICES;

export const lists = {
  /** @type {Pages<Card>} */
  stories: new Pages(async (page, signal) =>
    filters.alert ? NOTHING : get("/api/page/stories", { ...query(), ...page }, signal),
  ),
  /** @type {Pages<AlertCard>} */
  alerts: new Pages(async (page, signal) => {
    if (!filters.alert) return get("/api/page/alerts", { ...query(), ...page }, signal);
    return { items: [await get("/api/page/alerts/{id}", { id: filters.alert }, signal)], total: 1, next: null };
  }),
  /** @type {Pages<Event>} */
  events: new Pages(async (page, signal) => {
    const { events, since, ...rest } = await get("/api/events", { ...query(), ...page }, signal);
    eventsSince = since;
    return { items: events, ...rest };
  }),
};

/** A change in any of these changes how every card is written. */
const context = () => [language(), features, zone(), dateOf(Date.now())];

/**
 * Shows a list's cards, and counts those that have just arrived, which glow for a moment.
 * @template {{ id: string }} T
 * @param {string} id @param {T[]} before @param {T[]} items @param {(item: T, old?: HTMLElement) => HTMLElement} card
 * @param {boolean} isNews
 */
function showCards(id, before, items, card, isNews) {
  const known = new Set(before.map((item) => item.id));
  // What follows the last known card is an earlier page.
  const end = known.size ? items.findLastIndex((item) => known.has(item.id)) : -1;
  const arrived = new Set(
    isNews ? items.slice(0, end < 0 ? undefined : end).filter((item) => !known.has(item.id)) : [],
  );
  const pieces = items.map((item) => ({
    key: item.id,
    content: item,
    build: (/** @type {HTMLElement | undefined} */ old) => {
      const built = card(item, old);
      if (arrived.has(item)) built.classList.add("fresh");
      return built;
    },
  }));
  reconcile(byId(id), pieces, context());
  return arrived.size;
}

/** @param {Page<unknown>} page */
const totalOf = ({ total, is_capped, items, next }) =>
  next === null
    ? items.length.toLocaleString()
    : `${Math.max(total, items.length).toLocaleString()}${is_capped ? "+" : ""}`;

/** @param {AbortSignal} signal @param {() => void} more @returns {Promise<Piece[]>} */
async function panel(signal, more) {
  const { name: _, ...others } = query();
  if (filters.tab === "digest") {
    return digestView(await loadDigest(lists.events.size, signal), more);
  }
  if (filters.tab === "events" || (filters.event && !filters.tab)) {
    const page = await lists.events.load(signal, ({ id }) => isBeingRead(`event-${id}`));
    if (filters.event && page.items.length) titles.set(`event ${filters.event}`, page.items[0].headline);
    if (filters.tab) return eventsView(page, eventsSince, more);
    if (!filters.name) return eventPieces(page.items);
  }
  if (filters.tab || !filters.name) return [];
  return [namePiece(await get("/api/names/{name}", { ...others, name: filters.name }, signal))];
}

/**
 * The middle of the page. It gives the count of stories that have arrived.
 * @param {AbortSignal} signal @param {boolean} isNews @param {() => void} moreEvents
 */
export async function loadMain(signal, isNews, moreEvents) {
  const before = lists.stories.shown.items;
  const [page, pieces] = await Promise.all([
    filters.tab ? NOTHING : lists.stories.load(signal, ({ id }) => isBeingRead(`story-${id}`)),
    panel(signal, moreEvents),
    filters.tab === "lists" && loadLists(signal),
    filters.tab === "lists" && loadRemoved(signal),
  ]);
  signal.throwIfAborted();
  const chosen = filters.story && page.items[0];
  if (chosen) titles.set(`story ${filters.story}`, chosen.display.headline);
  let arrived = 0;
  steadily(() => {
    arrived = showCards("stories", before, page.items, storyCard, isNews);
    reconcile(byId("panel"), pieces, context());
    if (filters.story || filters.event) showChips();
    byId("listing").hidden = filters.tab !== "";
    byId("lists").hidden = filters.tab !== "lists";
    byId("total").textContent = totalOf(page);
    byId("more").hidden = page.next === null;
    byId("no-stories").hidden = page.items.length > 0;
    byId("no-stories").textContent = say(filters.alert ? "stillOnAir" : isFiltered() ? "noMatches" : "noStories");
  });
  return arrived;
}

/** After a refusal, nothing that other filters gave may stay in sight. */
export function clearViews() {
  lists.stories.reset(lists.stories.size);
  lists.alerts.reset(lists.alerts.size);
  steadily(() => {
    for (const id of ["stories", "panel", "alerts", "drafts"]) reconcile(byId(id), []);
    byId("listing").hidden = byId("more-alerts").hidden = true;
    byId("lists").hidden = filters.tab !== "lists";
    byId("total-alerts").textContent = byId("total-on-air").textContent = "";
  });
}

/** It gives the count of alerts that have arrived. @param {AbortSignal} signal @param {boolean} isNews */
export async function loadAlerts(signal, isNews) {
  const before = lists.alerts.shown.items;
  const page = await lists.alerts.load(signal, ({ id }) => isBeingRead(`alert-${id}`));
  signal.throwIfAborted();
  let arrived = 0;
  steadily(() => {
    arrived = showCards("alerts", before, page.items, alertCard, isNews);
    byId("total-alerts").textContent = page.total ? totalOf(page) : "";
    byId("more-alerts").hidden = page.next === null;
    byId("more-alerts").textContent = say("olderAlerts", Math.max(page.total - page.items.length, 1));
    byId("no-alerts").hidden = page.items.length > 0;
    byId("no-alerts").textContent = say(isFiltered() ? "noAlertMatches" : "noAlerts");
  });
  // A notification's link names an alert. It leads on to the story, once that has ended.
  const { story, line } = (filters.alert && page.items[0]) || {};
  if (story) filterBy({ story, line: String(line ?? "") }, "redirect");
  return arrived;
}

/** @param {AbortSignal} signal */
export async function loadChoices(signal) {
  choices = await get("/api/page/choices", query(), signal);
  steadily(showLastChoices);
}

export const showLastChoices = () => showChoices(choices);

/** @param {AbortSignal} signal @param {boolean} isLive Then it keeps its room, so that the stories stay still. */
export async function loadOnAir(signal, isLive) {
  const { tab, story, alert, event, until, review, speaker, channel, name, search, topic } = filters;
  const isPast = Boolean(tab || story || alert || event || until || review || speaker || topic);
  /** @type {Live} */
  const { channels, total } = isPast
    ? { channels: [], total: 0 }
    : await get("/api/page/on-air", { channel, name, search }, signal);
  const pieces = channels.map((each) => ({
    key: each.channel,
    content: each,
    build: (/** @type {HTMLElement | undefined} */ old) => onAirCard(each, old),
  }));
  steadily(() => {
    reconcile(byId("drafts"), pieces, context());
    byId("total-on-air").textContent = total > channels.length ? `${channels.length} / ${total}` : String(total || "");
    byId("drafts").dataset.empty = say(channel ? "quietHere" : "quiet");
    byId("on-air").hidden = isPast || !(total || (isLive && !search && !name));
  });
}
