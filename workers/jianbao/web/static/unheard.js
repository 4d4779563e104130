// The stretches of a story in which a voice gave no words.

/** @import { Card } from "openapi" */

import { element } from "./elements.js";
import { say } from "./language.js";
import { canPlay, play, playButton } from "./player.js";
import { clock } from "./times.js";

/** @param {Card} story */
export function unheard(story) {
  const stretches = story.unheard.map(({ start, end }, number) => {
    const heard = { ...story, start, end };
    const span = [start, end].flatMap((time) => (typeof time === "number" ? clock(time) : [])).join("–");
    const hear = () => play(heard, `${say("unheard")} ${span}`, "");
    return canPlay(heard) ? playButton(`unheard-${number}`, hear, span) : element("span", {}, span);
  });
  return stretches.length > 0 && element("p", { className: "unheard" }, element("b", {}, say("unheard")), ...stretches);
}
