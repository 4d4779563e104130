// The form in which an editor corrects one sentence, in its place in the transcript.

/** @import { Card, Fix, Line } from "openapi" */

import { get, Refusal, send } from "./api.js";
import { element, fill, link, speech } from "./elements.js";
import { action, oneAtATime, saveButton, unsaved } from "./forms.js";
import { causeOf, label, relabel, say } from "./language.js";
import { refocus } from "./place.js";
import { canPlay, play, playButton } from "./player.js";

/** The open forms, by story and sentence. They outlive the transcript around them. @type {Map<string, SentenceForm>} */
const forms = new Map();

/** @param {Card} story @param {Line} line */
const keyOf = (story, line) => `${story.id} ${line.key}`;

class SentenceForm {
  #problem = element("p", { className: "problem", role: "alert" });
  #theirs = speech("p", "theirs");

  /** @param {Card} story @param {Line} line @param {number} number */
  constructor(story, line, number) {
    this.story = story;
    this.line = line;
    this.number = number;
    this.input = element("textarea", { lang: "zh", name: `sentence-${number}`, rows: 3, maxLength: 4000 });
    Object.assign(this.input, { value: line.text, ariaLabel: say("field sentence") });
    const buttons = element(
      "div",
      { className: "buttons" },
      canPlay({ ...story, start: line.start }) && playButton("again", () => this.hear(), say("play")),
      number > 0 && action("splitHere", () => this.#split()),
      line.heard && action("asHeard", () => this.#mayDiscard() && this.#save("")),
      action("cancel", () => this.#mayDiscard() && this.#close()),
      saveButton(),
    );
    this.root = element("form", {}, this.input, this.#theirs, this.#problem, buttons);
    this.root.onsubmit = (event) => {
      event.preventDefault();
      if (!this.input.value.trim()) this.#problem.textContent = say("emptySentence");
      else if (this.isUnsaved()) this.#save(this.input.value);
      else this.#close();
    };
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.root.requestSubmit();
    };
    unsaved.add(this.isUnsaved);
  }

  isUnsaved = () => this.input.value !== this.line.text;

  #mayDiscard() {
    return !this.isUnsaved() || confirm(say("discard"));
  }

  hear() {
    const heard = { ...this.story, start: this.line.start, end: this.line.end ?? this.story.end };
    if (canPlay(heard)) play(heard, this.line.text, this.story.id);
  }

  #send = oneAtATime(async (/** @type {() => Promise<unknown>} */ request) => {
    try {
      await request();
      this.#close();
    } catch (error) {
      const isConflict = error instanceof Refusal && error.status === 409;
      const isMet = isConflict && (await this.#meetTheirs().catch(() => false));
      this.#problem.textContent = isMet ? say("storyConflict") : `${say("notSaved")} ${causeOf(error)}`;
    }
  });

  /** @param {string} text */
  #save(text) {
    const { id, version } = this.story;
    const sentences = { [this.line.key]: text };
    this.#send(() => send("post", "/api/stories/{id}/corrections", { id }, { sentences, version }));
  }

  /** What was typed is saved first, and goes with its sentence. */
  #split() {
    const { id, version } = this.story;
    const sentences = { [this.line.key]: this.input.value };
    this.#send(async () => {
      if (this.isUnsaved()) await send("post", "/api/stories/{id}/corrections", { id }, { sentences, version });
      await send("post", "/api/stories/{id}/split", { id }, { sentence: this.number, version });
    });
  }

  async #meetTheirs() {
    const { card, lines } = await get("/api/page/stories/{id}", { id: this.story.id });
    const number = lines.findIndex(({ key }) => key === this.line.key);
    if (number < 0 || card.id !== this.story.id) return false;
    if (lines[number].text !== this.line.text)
      fill(this.#theirs, element("b", {}, label("theirs")), lines[number].text);
    Object.assign(this, { story: card, line: lines[number], number });
    return true;
  }

  #close() {
    unsaved.delete(this.isUnsaved);
    forms.delete(keyOf(this.story, this.line));
    this.root.remove();
    refocus({ owner: `story-${this.story.id}`, name: `edit-${this.number}` });
  }
}

/** A sentence's form, if it is open. @param {Card} story @param {Line} line */
export function openForm(story, line) {
  const root = forms.get(keyOf(story, line))?.root;
  if (root) relabel(root);
  return root;
}

/** It opens the form, and plays the sentence. @param {Card} story @param {Line} line @param {number} number */
export function editButton(story, line, number) {
  const button = link(`edit-${number}`, say("editLine"), () => {
    const form = forms.get(keyOf(story, line)) ?? new SentenceForm(story, line, number);
    forms.set(keyOf(story, line), form);
    button.closest("li")?.append(form.root);
    form.input.focus();
    form.hear();
  });
  return button;
}

/** One click puts a correction in the word list. @param {Fix} fix */
export function fixButton({ wrong, right, is_listed }) {
  const made = element("span", { className: "fix", ariaLive: "polite" });
  const line = () => speech("span", "", `${wrong} → ${right} `);
  const listed = () => fill(made, line(), say("listed"));
  const add = () =>
    send("post", "/api/misspellings", {}, { wrong, right }).then(listed, (error) =>
      fill(made, line(), button, element("span", { className: "problem" }, ` ${causeOf(error)}`)),
    );
  const button = link(`list-${wrong}`, say("addToList"), add);
  if (is_listed) listed();
  else fill(made, line(), button);
  return made;
}
