// A channel that is in mid-story: its latest words, and its draft.

/** @import { ChannelOnAir } from "openapi" */

import { badge, channelName, element, fill, lit, speech } from "./elements.js";
import { say } from "./language.js";
import { when } from "./times.js";

/** @param {ChannelOnAir} onAir @param {HTMLElement} [old] */
export function onAirCard({ channel, words, spans, partial, draft }, old) {
  const card = old ?? element("article", { className: "on-air", tabIndex: 0 });
  const said = [...lit(words, spans), partial && element("span", { className: "partial" }, partial)];
  card.classList.toggle("draft", Boolean(draft));
  card.title = draft?.display.summary ?? "";
  fill(
    card,
    element(
      "div",
      { className: "byline" },
      channelName(channel),
      ...(draft ? [...when(draft), badge("", say("draft"))] : []),
    ),
    draft && speech("h3", "", draft.display.headline),
    speech("p", "words", element("span", {}, ...(words || partial ? said : [card.title]))),
  );
  return card;
}
