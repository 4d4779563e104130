// An alert's card, which leads to its sentence.

/** @import { AlertCard } from "openapi" */

import { badge, channelName, element, link, lit, speech } from "./elements.js";
import { english, readsEnglish, translatedBadge } from "./english.js";
import { showOnly } from "./filters.js";
import { say, sayValue } from "./language.js";
import { canPlay, play, playButton } from "./player.js";
import { cardOf } from "./story.js";
import { when } from "./times.js";

// The characters of its sentence that an alert shows on each side of the name.
const BEFORE = 24;
const AFTER = 40;
// How long an alert plays on, past its sentence.
const MORE_SECONDS = 20;
const FIGURE = /[-+\dA-Za-z.%万亿]/;

/** The words around the name, cut outside any figure or Latin word. @param {AlertCard} alert */
function sentence({ text, span: [start, end] }) {
  const characters = [...text];
  let first = Math.max(start - BEFORE, 0);
  let last = end + AFTER;
  while (first > 0 && FIGURE.test(characters[first - 1])) first--;
  while (last < characters.length && FIGURE.test(characters[last])) last++;
  const pieces = lit(characters.slice(first, last).join(""), [[start - first, end - first]]);
  return element("p", { lang: "zh", title: text }, first > 0 && "…", ...pieces, last < characters.length && "…");
}

/** @param {AlertCard} alert */
function open({ story, line }) {
  const card = story && cardOf(story);
  if (card) card.openAt(line);
  else if (story) showOnly({ story, line: String(line ?? "") });
}

/** @param {AlertCard} alert */
export function alertCard(alert) {
  // The sentence shows the name as mended, and whether it was meant is for the reader to judge.
  const heard = alert.match === "sound" ? ` ${alert.heard}` : "";
  const hear = () => {
    open(alert);
    play({ ...alert, end: (alert.end ?? alert.start ?? 0) + MORE_SECONDS }, alert.text, alert.story ?? "");
  };
  return element(
    "article",
    { id: `alert-${alert.id}`, className: `alert ${alert.match === "sound" ? "by-sound" : ""}` },
    element(
      "h3",
      {},
      speech("span", "", alert.name),
      alert.match !== "name" && badge("", `${sayValue("match", alert.match)}${heard}`),
    ),
    alert.translation && readsEnglish() && english("p", "english", alert.translation, " ", translatedBadge()),
    sentence(alert),
    element(
      "div",
      { className: "byline" },
      channelName(alert.channel),
      ...when({ ...alert, end: null }),
      canPlay(alert) && playButton("play", hear),
      alert.story
        ? link("open", say("openStory"), () => open(alert))
        : element("span", { className: "link" }, say("onAir")),
    ),
  );
}
