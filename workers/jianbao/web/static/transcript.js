// A story's sentences, with their names marked.

/** @import { Card, Line, MarkedName, OpenedStory } from "openapi" */

import { storyTools } from "./cutting.js";
import { element, marked, speech, TYPES, typeClass } from "./elements.js";
import { english, readsEnglish } from "./english.js";
import { filterBy } from "./filters.js";
import { say, sayValue } from "./language.js";
import { canPlay, play, playButton } from "./player.js";
import { editButton, fixButton, openForm } from "./sentences.js";
import { whenSaid } from "./times.js";

/** A name that was mended or corrected has what was heard beside it. @param {string} text @param {MarkedName} name */
function name(text, { type, was }) {
  const mark = element("mark", { className: typeClass(type), title: sayValue("type", type) }, text);
  return was ? element("span", {}, mark, element("small", { className: "was" }, say("was", was))) : mark;
}

/** @param {Card} story @param {Line[]} lines @param {number} number */
function item(story, lines, number) {
  const { text, start, speaker, is_selected, names, translation, heard, fixes = [] } = lines[number];
  const who = String(speaker ?? "");
  const onclick = () => filterBy({ speaker: who, story: "" });
  const speaks = who && speaker !== lines[number - 1]?.speaker;
  const hear = () => play({ ...story, start }, story.display.headline, story.id);
  const made = element(
    "li",
    { className: is_selected ? "selected" : "", tabIndex: -1 },
    canPlay({ ...story, start }) && playButton(`line-${number}`, hear),
    whenSaid(story, start),
    speech(
      "p",
      "",
      speaks && element("button", { className: "speaker", name: `speaker-${number}`, onclick }, who),
      ...marked(text, names, name),
      translation && readsEnglish() && english("span", "english", translation),
    ),
    editButton(story, lines[number], number),
    heard && element("div", { className: "heard" }, speech("span", "", say("heard", heard)), ...fixes.map(fixButton)),
    openForm(story, lines[number]),
  );
  if (typeof start === "number") made.dataset.start = String(start);
  return made;
}

/** @param {OpenedStory} opened */
export function transcript(opened) {
  const { card: story, lines, fixes } = opened;
  const legend = TYPES.map((type) => element("mark", { className: type }, sayValue("type", type)));
  return [
    element("ol", {}, ...lines.map((_, number) => item(story, lines, number))),
    element("p", { className: "legend" }, ...legend, say("lit")),
    fixes.length && element("div", { className: "heard" }, ...fixes.map(fixButton)),
    storyTools(opened),
  ];
}
