// Keeps the page in step with its address and with the server.

/** @import { ServerState } from "openapi" */
/** @import { Place } from "./place.js" */

import { features, get, Refusal } from "./api.js";
import { byId, inputById } from "./elements.js";
import { address, filterBy, filters } from "./filters.js";
import { causeOf, language, relabel, say, switchLanguage } from "./language.js";
import { PAGE, Part } from "./loading.js";
import { currentPlace, returnTo, steadily, toTheTop } from "./place.js";
import { cardOf, openStories } from "./story.js";
import { followServer } from "./stream.js";
import { showChips, showDates, showDownloads } from "./toolbar.js";
import { clearViews, lists, loadAlerts, loadChoices, loadMain, loadOnAir, showLastChoices } from "./views.js";

/** @typedef {{ place: Place, open: string[], sizes: number[] }} Visit */

const TYPING_MS = 200;
const SCROLLING_MS = 150;

/** Null while the server is away, and undefined until it is first heard. @type {ServerState | null | undefined} */
let server;
let isConnected = false;
/** Whether this address has been shown. From then on, what comes is news. */
let isShown = false;
let visits = 0;
const unseen = { stories: 0, alerts: 0 };

const connection = new Part(connect, showStatus);
const main = new Part(async (signal) => {
  unseen.stories += await loadMain(signal, isShown, () => showMore("events"));
  showUnseen();
}, showStatus);
const alerts = new Part(async (signal) => {
  const arrived = await loadAlerts(signal, isShown);
  if (document.hidden) unseen.alerts += arrived;
  showUnseen();
}, showStatus);
const choices = new Part(loadChoices, showStatus);
const onAir = new Part((signal) => loadOnAir(signal, server?.status === "live"), showStatus);
const parts = [main, alerts, choices, onAir];

/** Asks what the server can do, which may be another one than before. @param {AbortSignal} signal */
async function connect(signal) {
  Object.assign(features, await get("/api/page/features", {}, signal));
  const isFirst = !isConnected;
  isConnected = true;
  steadily(showFrame);
  if (isFirst) arrive();
  else refresh(parts);
}

/** @param {Part[]} stale */
function refresh(stale) {
  if (!isConnected) return;
  for (const list of Object.values(lists)) list.outdate();
  for (const part of stale) part.soon();
}

/** @param {ServerState | null} state */
function hear(state) {
  const before = server;
  server = state;
  showStatus();
  // Only a request can tell a lost token from a lost server.
  if (before !== undefined && !(before && state)) connection.soon();
  if (!state || before === null) return;
  // A tab that is out of sight only counts its alerts.
  if (state.archive !== before?.archive) refresh(document.hidden ? [alerts] : [main, alerts, choices]);
  const hasSpoken = state.speech !== before?.speech || state.status !== before?.status;
  if (hasSpoken && isConnected && !document.hidden) onAir.soon();
}

function showStatus() {
  const errors = [connection, ...parts].map(({ error }) => error).filter(Boolean);
  const refusals = errors.filter((error) => error instanceof Refusal);
  const isAway = server === null || refusals.length < errors.length;
  const status = isAway ? "offline" : server?.status;
  const text = status ? say(`status ${status}`) : "";
  if (byId("status").textContent !== text) Object.assign(byId("status"), { className: status, textContent: text });
  const [refusal] = refusals;
  const problem = refusal ? causeOf(refusal) : "";
  if (byId("problem").textContent !== problem) byId("problem").textContent = problem;
  byId("downloads").hidden = Boolean(refusal || filters.alert);
  byId("sign-in").hidden = refusal?.status !== 401;
  if (refusal && [400, 404, 413].includes(refusal.status)) clearViews();
}

function showUnseen() {
  if (filters.tab || byId("stories").getBoundingClientRect().top > 0) unseen.stories = 0;
  Object.assign(byId("newer"), { hidden: !unseen.stories, textContent: `↑ ${say("newer", unseen.stories)}` });
  document.title = `${unseen.alerts ? `(${unseen.alerts}) ` : ""}简报 Jianbao`;
}

/** All that follows from the address and the language alone. */
function showFrame() {
  document.documentElement.lang = language();
  relabel(document);
  Object.assign(byId("search"), { placeholder: say("search"), ariaLabel: say("search"), title: say("searchHelp") });
  byId("temporary").hidden = !features.is_temporary;
  showChips();
  showDates();
  showDownloads(lists.events.size);
  showLastChoices();
  showStatus();
}

/** Shows an address: from its top, or as the reader left it. */
async function arrive() {
  /** @type {Visit | undefined} */
  const visit = history.state?.visit;
  const number = ++visits;
  isShown = false;
  unseen.stories = 0;
  for (const part of parts) part.error = null;
  for (const [place, list] of Object.values(lists).entries()) list.reset(visit?.sizes[place] ?? PAGE);
  if (inputById("search").value !== filters.search) inputById("search").value = filters.search;
  if (document.activeElement?.closest("article")) byId("view").focus({ preventScroll: true });
  steadily(showFrame);
  if (!visit) toTheTop();
  if (!isConnected) return;
  choices.now();
  await Promise.all([main, alerts, onAir].map((part) => part.now()));
  await Promise.all((visit?.open ?? []).map((id) => cardOf(id)?.open()));
  if (number !== visits) return;
  if (visit) returnTo(visit.place);
  else
    await cardOf(filters.story && lists.stories.shown.items[0]?.id)?.openAt(filters.line ? Number(filters.line) : null);
  isShown = true;
}

function remember() {
  if (!isShown) return;
  /** @type {Visit} */
  const visit = { place: currentPlace(), open: openStories(), sizes: Object.values(lists).map(({ size }) => size) };
  history.replaceState({ ...history.state, visit }, "");
}

/** @param {keyof typeof lists} name */
function showMore(name) {
  lists[name].size += PAGE;
  showDownloads(lists.events.size);
  (name === "alerts" ? alerts : main).soon();
}

let typing = 0;
/** @param {Event} event */
function search(event) {
  clearTimeout(typing);
  const searched = () =>
    filterBy({ search: inputById("search").value, tab: filters.tab.replace("lists", "") }, "typing");
  // Pinyin that an input method still holds is not yet a search.
  if (!(event instanceof InputEvent && event.isComposing)) typing = setTimeout(searched, TYPING_MS);
}

let scrolling = 0;
function scrolled() {
  showUnseen();
  clearTimeout(scrolling);
  scrolling = setTimeout(remember, SCROLLING_MS);
}

byId("search").addEventListener("input", search);
byId("search").addEventListener("compositionend", search);
byId("search").onchange = () => history.replaceState({ ...history.state, isTyping: false }, "");
byId("more").onclick = () => showMore("stories");
byId("more-alerts").onclick = () => showMore("alerts");
byId("newer").onclick = () => scrollTo(0, 0);
byId("sign-in").onclick = () => location.reload();
byId("skip").onclick = (event) => {
  event.preventDefault();
  const first = byId("listing").hidden ? null : document.querySelector("#stories summary");
  (first instanceof HTMLElement ? first : byId("view")).focus();
};
byId("language").onclick = () => {
  switchLanguage();
  steadily(showFrame);
  refresh(parts);
};
addEventListener("scroll", scrolled, { passive: true });
document.addEventListener("visibilitychange", () => {
  unseen.alerts = 0;
  if (document.hidden) remember();
  else refresh(parts);
});
address.addEventListener("leave", remember);
address.addEventListener("change", arrive);
address.addEventListener("arranged", () => {
  showDownloads(lists.events.size);
  main.soon();
});
arrive();
connection.now();
followServer(hear);
