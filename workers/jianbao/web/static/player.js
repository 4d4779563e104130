// Plays what was recorded, follows the sentence that is being said, and saves clips.

import { addressOf, features, Refusal, request } from "./api.js";
import { byId, element } from "./elements.js";
import { causeOf, say } from "./language.js";
import { currentFocus, refocus } from "./place.js";
import { clock, dateOf } from "./times.js";

/**
 * @typedef {{ channel: string, run?: string | number | null, start?: number | null, end?: number | null,
 *   time?: string | null, id?: string }} Heard
 */

// Playing begins this long before the first word.
const LEAD_SECONDS = 0.15;
const TAIL_SECONDS = 0.5;
// A reader who scrolls is left alone for this long.
const SCROLLED_MS = 4000;
const TITLE_CHARACTERS = 40;

const audio = /** @type {HTMLAudioElement} */ (byId("audio"));
/** @type {{ heard: Heard, title: string, from: number, story: string } | null} */
let playing = null;
let opener = currentFocus();
let scrolledAt = Number.NEGATIVE_INFINITY;

/** @param {Heard} heard */
export const canPlay = ({ run, start }) =>
  (features.media || (features.audio && String(run).startsWith("audio-"))) && typeof start === "number";

/** @param {Heard} heard */
const startOf = ({ start }) => Math.max((start ?? 0) - LEAD_SECONDS, 0);

/** @param {Heard} heard @param {string} story */
async function soundOf(heard, story) {
  const { channel, run, start, end } = heard;
  const span = { start: startOf(heard), end: (end ?? start ?? 0) + TAIL_SECONDS };
  const asked = { channel, run: String(run), story: story || heard.id, ...span };
  return (await request(addressOf("/api/audio", asked))).blob();
}

/** @param {string} text */
function open(text) {
  if (!byId("player").contains(document.activeElement)) opener = currentFocus();
  byId("player").hidden = false;
  Object.assign(byId("playing"), { className: "", textContent: text });
}

/** @param {unknown} error */
export function showFailure(error) {
  audio.pause();
  open(error instanceof Refusal && error.status === 404 ? say("notRecorded") : causeOf(error));
  byId("playing").className = "problem";
  audio.hidden = byId("save-clip").hidden = true;
}

/** @param {Heard} heard @param {string} title @param {string} story The id of the story to follow. */
export async function play(heard, title, story) {
  const chosen = { heard, title, from: startOf(heard), story };
  playing = chosen;
  scrolledAt = Number.NEGATIVE_INFINITY;
  audio.pause();
  open(title);
  try {
    const sound = await soundOf(heard, story);
    if (playing !== chosen) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(sound);
    audio.hidden = byId("save-clip").hidden = false;
    audio.play().catch(() => {}); // another sentence was chosen first
  } catch (error) {
    if (playing === chosen) showFailure(error);
  }
}

/** @param {Heard} heard @param {string} title @param {string} story */
export async function saveClip(heard, title, story) {
  const aired = Date.parse(heard.time ?? "");
  const parts = [aired && dateOf(aired), heard.channel, clock(heard.start ?? 0).replaceAll(":", ".")];
  const name = [...parts, [...title].slice(0, TITLE_CHARACTERS).join("")].filter(Boolean).join(" ");
  try {
    const href = URL.createObjectURL(await soundOf(heard, story));
    element("a", { href, download: `${name.replace(/[\\/:*?"<>|]/g, " ")}.mp3` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    showFailure(error);
  }
}

/** @param {string} name @param {() => unknown} onclick */
export function playButton(name, onclick, text = "") {
  return element("button", { className: "play", name, ariaLabel: say("play"), title: say("play"), onclick }, text);
}

function follow() {
  const at = playing && !audio.ended ? playing.from + audio.currentTime + LEAD_SECONDS + 0.01 : -1;
  const lines = document.getElementById(`story-${playing?.story}`)?.querySelectorAll("li[data-start]") ?? [];
  const spoken = [...lines].findLast((line) => Number(line.getAttribute("data-start")) <= at);
  const before = document.querySelector("li.spoken");
  if (before === spoken) return;
  before?.classList.remove("spoken");
  spoken?.classList.add("spoken");
  if (performance.now() > scrolledAt + SCROLLED_MS) spoken?.scrollIntoView({ block: "nearest" });
}

for (const kind of ["wheel", "touchmove"]) {
  addEventListener(kind, () => (scrolledAt = performance.now()), { passive: true });
}
audio.ontimeupdate = audio.onended = follow;
byId("save-clip").onclick = () => playing && saveClip(playing.heard, playing.title, playing.story);
byId("stop").onclick = () => {
  audio.pause();
  playing = null;
  byId("player").hidden = true;
  follow();
  refocus(opener);
};
