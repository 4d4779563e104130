// What an editor does to a whole story: joins it, moves it to an event, removes it or brings it back.

/** @import { Card, Neighbour, OpenedStory, Result } from "openapi" */
/** @import { Child } from "./elements.js" */

import { get, send } from "./api.js";
import { correct } from "./corrections.js";
import { ask } from "./dialog.js";
import { byId, channelName, element, fill, link, reconcile, speech } from "./elements.js";
import { causeOf, label, language, say } from "./language.js";
import { PAGE } from "./loading.js";
import { steadily } from "./place.js";
import { timeOfDay, zone } from "./times.js";

const EVENTS_OFFERED = 20;
const NEAR_MS = 3 * 86_400_000;
const TYPING_MS = 200;

/** @param {Card} story @param {Neighbour} other @param {boolean} isNext */
function join({ id, version, display }, other, isNext) {
  const headlines = isNext ? [display.headline, other.headline] : [other.headline, display.headline];
  const fields = [element("p", {}, label("joinThese")), ...headlines.map((text) => speech("b", "", text))];
  ask("join", fields, async () => {
    await send("post", "/api/stories/{id}/join", { id }, { with: other.id, version });
    return undefined;
  });
}

/** @param {Card} story */
function remove({ id, version, display }) {
  ask("removeStory", [speech("b", "", display.headline), element("p", {}, label("removeNote"))], async () => {
    await send("post", "/api/stories/{id}/corrections", { id }, { removed: true, version });
    return undefined;
  });
}

/** It offers the events of the days around the story, or of any day that a search finds. @param {Card} story */
function move(story) {
  const search = element("input", { type: "search", lang: "zh", maxLength: 500 });
  const offers = element("div", { className: "offers" });
  /** @param {string} value @param {Child[]} text */
  const choice = (value, ...text) =>
    element("label", { className: "check" }, element("input", { type: "radio", name: "event", value }), ...text);
  const [since, until] = [-NEAR_MS, NEAR_MS].map((ms) => new Date(story.aired * 1000 + ms).toISOString());
  const find = async () => {
    const words = search.value;
    const asked = { ...(words.trim() ? { search: words } : { since, until }), limit: EVENTS_OFFERED, zone: zone() };
    const rows = await get("/api/events", asked).then(
      ({ events }) =>
        events
          .filter(({ id }) => id !== story.event)
          .map(({ id, headline, time }) => choice(String(id), speech("span", "", headline), timeOfDay(time))),
      (error) => [element("p", { className: "problem" }, causeOf(error))],
    );
    if (words === search.value) fill(offers, ...rows, !rows.length && element("small", {}, say("noEvents")));
  };
  let typing = 0;
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(find, TYPING_MS);
  };
  find();
  const alone = story.airings > 1 && choice("own", label("leaveEvent"));
  ask("save", [alone, element("label", {}, label("findEvent"), search), offers], async () => {
    const chosen = document.querySelector("#question input:checked");
    if (!(chosen instanceof HTMLInputElement)) return say("chooseEvent");
    const event = chosen.value === "own" ? "own" : Number(chosen.value);
    await send("post", "/api/stories/{id}/corrections", { id: story.id }, { event, version: story.version });
    return undefined;
  });
}

/** The row of these actions, under a transcript. @param {OpenedStory} opened */
export function storyTools({ card, before, after, corrections }) {
  return element(
    "div",
    { className: "actions tools" },
    before && link("join-before", say("joinBefore"), () => join(card, before, false)),
    after && link("join-after", say("joinAfter"), () => join(card, after, true)),
    link("move", say("moveEvent"), () => move(card)),
    link("remove", say("removeStory"), () => remove(card)),
    corrections.length && link("history", say("versions"), () => correct(card, true)),
  );
}

const rows = element("ol", {});
const problem = element("p", { className: "problem", role: "alert" });
const more = link("more", label("more"), () => {
  shown += PAGE;
  loadRemoved().catch(showProblem);
});
const title = element("b", {}, label("removedStories"));
const removed = element("article", { id: "removed", className: "history", hidden: true }, title, rows, more, problem);
let shown = PAGE;

/** @param {unknown} error */
function showProblem(error) {
  problem.textContent = causeOf(error);
}

/** @param {Result} result */
function removedRow({ story: { id, channel, display, headline }, aired }) {
  const back = () => send("post", "/api/stories/{id}/corrections", { id }, { removed: false }).catch(showProblem);
  const text = speech("span", "", display?.headline ?? headline);
  return element("li", {}, timeOfDay(aired), channelName(channel), text, link(id, say("bringBack"), back));
}

/** @param {AbortSignal} [signal] */
export async function loadRemoved(signal) {
  /** @type {Result[]} */
  const found = [];
  /** @type {string | null} */
  let cursor = "";
  while (cursor !== null && found.length < shown) {
    /** @type {{ stories: Result[], next: string | null }} */
    const page = await get("/api/removed", { cursor, limit: PAGE }, signal);
    found.push(...page.stories);
    cursor = page.next;
  }
  const pieces = found.map((each) => ({ key: each.story.id, content: each.version, build: () => removedRow(each) }));
  steadily(() => {
    if (!removed.isConnected) byId("lists").append(removed);
    reconcile(rows, pieces, [language(), zone()]);
    removed.hidden = !found.length;
    more.hidden = cursor === null;
  });
}
