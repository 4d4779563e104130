// A story's card, which opens to its transcript.

/** @import { Card, CardExcerpt, Name } from "openapi" */

import { get } from "./api.js";
import { correct } from "./corrections.js";
import { badge, channelName, element, fill, link, lit, speech, typeClass } from "./elements.js";
import { english, readsEnglish, transcriptTranslation, translatedBadge } from "./english.js";
import { filterBy, showOnly } from "./filters.js";
import { language, say, sayReason, sayValue } from "./language.js";
import { offer } from "./offer.js";
import { packageButton } from "./package.js";
import { steadily } from "./place.js";
import { canPlay, play, playButton, saveClip } from "./player.js";
import { when, zone } from "./times.js";
import { transcript } from "./transcript.js";
import { unheard } from "./unheard.js";

const NAMES_SHOWN = 8;

/** One character, as in 中美, makes a poor filter. @param {Name[]} names */
export function nameButtons(names, most = NAMES_SHOWN) {
  const listed = names.filter(({ text }) => [...text].length > 1).sort((a, b) => b.count - a.count);
  const buttons = listed.slice(0, most).map(({ text, type }) => {
    const onclick = () => filterBy({ name: text, tab: "", event: "", story: "" });
    const properties = { className: `name ${typeClass(type)}`, name: text, title: sayValue("type", type), onclick };
    return element("button", properties, text);
  });
  return speech("div", "names", ...buttons);
}

/** Why a person should look before a story is published. @param {string[]} reasons */
export function reviewMark(reasons) {
  const listed = reasons.map((reason) => element("span", {}, sayReason(reason)));
  return reasons.length > 0 && element("p", { className: "review" }, element("b", {}, say("review any")), ...listed);
}

/** @type {WeakMap<Element, StoryCard>} */
const cards = new WeakMap();

class StoryCard {
  #face = element("summary", {});
  #lines = element("div", { className: "transcript" });
  #details = element("details", { ontoggle: () => this.#details.open && this.open() }, this.#face, this.#lines);
  #foot = element("div", {});
  #showsOriginal = false;
  #showsChinese = false;
  /** What the transcript was loaded for. */
  #edition = "";
  #loaded = Promise.resolve();

  /** @param {Card} story */
  constructor(story) {
    this.story = story;
    this.root = element("article", { id: `story-${story.id}`, className: "story" }, this.#details, this.#foot);
    cards.set(this.root, this);
  }

  /** It is filled again in place, and so stays open. @param {Card} story */
  show(story) {
    this.story = story;
    const isNews = ["story", "repeat"].includes(story.kind);
    const original = this.#showsOriginal && story.original;
    const translated = !original && !this.#showsChinese && readsEnglish() && story.english;
    const { headline, summary } = original || (translated ? translated.display : story.display);
    const words = translated ? english : speech;
    const byline = element(
      "div",
      { className: "byline" },
      channelName(story.channel),
      ...when(story),
      story.kind !== "story" && badge("", sayValue("kind", story.kind)),
      ...story.watched.map((name) => badge("watched", name)),
      !original && story.is_corrected && badge("edited", say("corrected")),
      !original && story.model && badge("written", say("byModel"), story.model),
      original && badge("", say("original")),
      translated && translatedBadge(translated.model),
      isNews && element("span", { className: "opens" }, say("transcript")),
    );
    const mark = isNews && reviewMark(story.review);
    fill(this.#face, byline, isNews && words("h3", "", headline), words("p", "summary", summary), mark);
    const row = isNews && element("div", { className: "foot" }, nameButtons(story.names), this.#actions());
    fill(this.#foot, story.excerpt && this.#excerpt(story.excerpt), unheard(story), offer(story), row);
    this.root.classList.toggle("minor", !isNews);
    if (this.#details.open) this.open();
    return this.root;
  }

  /** @param {CardExcerpt} excerpt */
  #excerpt({ text, spans, line, start }) {
    const heard = { ...this.story, start };
    const hear = () => this.openAt(line).then(() => play(heard, heard.display.headline, heard.id));
    const sentence = element("button", { name: "excerpt", onclick: () => this.openAt(line) }, ...lit(text, spans));
    return speech("p", "excerpt", canPlay(heard) && playButton("play-excerpt", hear), sentence);
  }

  #actions() {
    const { story } = this;
    const hear = () => Promise.all([this.open(), play(story, story.display.headline, story.id)]);
    const swap = () => {
      this.#showsOriginal = !this.#showsOriginal;
      steadily(() => this.show(story));
    };
    const turn = () => {
      this.#showsChinese = !this.#showsChinese;
      steadily(() => this.show(story));
    };
    return element(
      "div",
      { className: "actions" },
      story.english && readsEnglish() && link("chinese", say(this.#showsChinese ? "showEnglish" : "showChinese"), turn),
      canPlay(story) && playButton("play", hear, say("play")),
      canPlay(story) && link("clip", say("saveClip"), () => saveClip(story, story.display.headline, story.id)),
      packageButton(story.id),
      story.airings > 1 && link("event", say("airings", story.airings), () => showOnly({ event: String(story.event) })),
      story.original && link("original", say(this.#showsOriginal ? "hideOriginal" : "showOriginal"), swap),
      link("edit", say("correct"), () => correct(story)),
    );
  }

  open() {
    this.#details.open = true;
    const { revision, version, airings, lines_tried } = this.story;
    const edition = JSON.stringify([revision, version, airings, this.story.english, lines_tried, language(), zone()]);
    if (edition !== this.#edition) this.#loaded = this.#load(edition);
    return this.#loaded;
  }

  /** @param {string} edition */
  async #load(edition) {
    this.#edition = edition;
    const found = await get("/api/page/stories/{id}", { id: this.story.id }).catch(() => null);
    if (edition !== this.#edition) return;
    if (!found) this.#edition = "";
    const retry = link("retry", say("retry"), () => this.open());
    const failure = element("p", { className: "empty" }, say("unavailable"), " ", retry);
    const translation = found?.can_translate && transcriptTranslation(found.card, found.lines);
    steadily(() => fill(this.#lines, translation, ...(found ? transcript(found) : [failure])));
  }

  /** @param {number | null | undefined} line */
  async openAt(line) {
    await this.open();
    const found = this.#lines.querySelectorAll("li")[line ?? -1];
    document.querySelector("li.sought")?.classList.remove("sought");
    found?.classList.add("sought");
    (found ?? this.root).scrollIntoView({ block: found ? "center" : "nearest" });
    (found ?? this.#face).focus({ preventScroll: true });
  }
}

/** @param {Card} story @param {HTMLElement} [old] */
export const storyCard = (story, old) => ((old && cards.get(old)) || new StoryCard(story)).show(story);

/** The card of a story that is on the page. @param {string} id */
export function cardOf(id) {
  const root = document.getElementById(`story-${id}`);
  return root && cards.get(root);
}

export function openStories() {
  return [...document.querySelectorAll(".story:has(details[open])")].flatMap((root) => cards.get(root)?.story.id ?? []);
}
