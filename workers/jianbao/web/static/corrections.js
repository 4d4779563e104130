// The form in which an editor corrects a story, with the history of its corrections.

/** @import { Card, Correction, Corrections } from "openapi" */

import { features, get, Refusal, send } from "./api.js";
import { byId, element, fill, link, speech } from "./elements.js";
import { action, oneAtATime, saveButton, unsaved } from "./forms.js";
import { causeOf, label, relabel, say, sayValue } from "./language.js";
import { currentFocus, refocus } from "./place.js";
import { timeOfDay } from "./times.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("editor"));
/** Forms that were closed with text unsaved, by their story. @type {Map<string, CorrectionForm>} */
const forms = new Map();

/** A text that can be corrected. `saved` is what the story had when the form last heard of it. */
class Field {
  theirs = speech("p", "theirs");

  /** @param {"input" | "textarea"} tag @param {string} saved @param {number} maxLength */
  constructor(tag, saved, maxLength) {
    this.saved = saved;
    this.input = element(tag, { lang: "zh", value: saved, maxLength });
  }

  get isChanged() {
    return this.input.value !== this.saved;
  }

  /** Takes somebody else's text. What was typed here stays, with theirs below it. @param {string} text */
  meet(text) {
    if (text === this.saved) return;
    if (!this.isChanged) this.input.value = text;
    this.saved = text;
    const take = link("theirs", label("useThis"), () => (this.input.value = text));
    fill(this.theirs, element("b", {}, label("theirs")), text, this.isChanged && take);
  }
}

/** @param {string} field @param {string} text */
function described(field, text) {
  if (field === "extent" && text) {
    const runs = [...text.matchAll(/:(\d+)-(\d+)/g)];
    return say(
      "extent",
      runs.reduce((sum, [, first, after]) => sum + Number(after) - Number(first), 0),
    );
  }
  return field === "removed" && text ? say("wasRemoved") : text;
}

class CorrectionForm {
  /** @type {Field[]} */
  #names = [];
  #nameInputs = element("div", { className: "name-inputs" });
  #history = element("details", { className: "history", hidden: true });
  #problem = element("p", { className: "problem", role: "alert" });
  #undo = action("undoAll", () => this.#mayDiscard() && this.#save(0));

  /** @param {Card} story */
  constructor(story) {
    this.story = story;
    this.headline = new Field("input", story.display.headline, 200);
    this.summary = new Field("textarea", story.display.summary, 2000);
    this.#meet(story);
    /** @param {"headline" | "summary"} key */
    const row = (key) => [
      element("label", {}, label(key), this[key].input),
      story.original &&
        story.original[key] !== story.display[key] &&
        speech("small", "", label("extractWas"), story.original[key]),
      story.draft &&
        speech(
          "small",
          "drafted",
          label("draftIs"),
          story.draft.display[key],
          link("draft", label("useThis"), () => this.#use(key, story.draft?.display[key] ?? "")),
        ),
      this[key].theirs,
    ];
    const cancel = action("cancel", () => this.#mayDiscard() && this.#finish());
    this.root = element(
      "form",
      {},
      ...row("headline"),
      ...row("summary"),
      element("fieldset", { hidden: !this.#names.length }, element("legend", {}, label("names")), this.#nameInputs),
      this.#history,
      features.is_temporary && element("small", {}, label("temporary")),
      this.#problem,
      element("div", { className: "buttons" }, this.#undo, cancel, saveButton()),
    );
    this.root.onsubmit = (event) => {
      event.preventDefault();
      this.#save(null);
    };
    unsaved.add(this.isUnsaved);
  }

  isUnsaved = () => [this.headline, this.summary, ...this.#names].some((field) => field.isChanged);

  #mayDiscard() {
    return !this.isUnsaved() || confirm(say("discard"));
  }

  /** @param {Card} story */
  #meet(story) {
    const known = new Map(this.#names.map((field) => [field.saved, field]));
    const [before, after] = [this.story, story].map(({ names }) => names.map(({ text }) => text));
    this.#names = after.map((text, place) => {
      // A name that somebody else has respelled keeps its place among the names.
      const respelled = before.length === after.length && !after.includes(before[place]) && known.get(before[place]);
      const field = known.get(text) || respelled || new Field("input", text, 64);
      field.meet(text);
      field.input.ariaLabel = text;
      return field;
    });
    this.#names.push(...[...known.values()].filter((field) => field.isChanged && !this.#names.includes(field)));
    fill(this.#nameInputs, ...this.#names.flatMap(({ input, theirs }) => [input, theirs]));
    this.headline.meet(story.display.headline);
    this.summary.meet(story.display.summary);
    this.#undo.hidden = !story.is_corrected;
    this.story = story;
  }

  /** Reads the story as it stands now, and its history. */
  async load() {
    const { card, corrections } = await get("/api/page/stories/{id}", { id: this.story.id });
    this.#meet(card);
    this.#history.hidden = !corrections.length;
    const rows = corrections.toReversed().map((each) => this.#past(each));
    const first = element("li", {}, element("span", {}, say("asItCame")), this.#restoring(0));
    const list = element("ol", {}, ...rows, first);
    fill(this.#history, element("summary", {}, say("history", rows.length)), list);
  }

  /** @param {"headline" | "summary"} key @param {string} text */
  #use(key, text) {
    if (!this[key].isChanged || confirm(say("discard"))) this[key].input.value = text;
  }

  /** @param {Correction} correction */
  #past({ field, was, text, made, version = 0 }) {
    const isText = field === "headline" || field === "summary";
    return element(
      "li",
      {},
      timeOfDay(made * 1000),
      element("b", {}, sayValue("field", field)),
      speech("span", "", was && `${was} → `, described(field, text) || element("i", {}, say("undone"))),
      isText && text && link("use", say("useThis"), () => this.#use(field, text)),
      version < this.story.version && this.#restoring(version),
    );
  }

  /** @param {number} version */
  #restoring(version) {
    return link(`restore-${version}`, say("restore"), () => this.#mayDiscard() && this.#save(version));
  }

  showHistory() {
    this.#history.open = true;
  }

  /** Saves what was typed, or else brings back the version `to`. */
  #save = oneAtATime(async (/** @type {number | null} */ to) => {
    const { id, version } = this.story;
    const names = this.#names.filter((field) => field.isChanged);
    /** @param {Field} field */
    const text = (field) => (field.isChanged ? field.input.value : undefined);
    /** @type {Corrections} */
    const body = {
      version,
      headline: text(this.headline),
      summary: text(this.summary),
      names: Object.fromEntries(names.map((field) => [field.saved, text(field) ?? ""])),
    };
    this.root.inert = true;
    try {
      if (to !== null) await send("post", "/api/stories/{id}/restore", { id }, { to, version });
      else if (this.isUnsaved()) await send("post", "/api/stories/{id}/corrections", { id }, body);
      this.#finish();
    } catch (error) {
      const isConflict = error instanceof Refusal && error.status === 409;
      if (isConflict) await this.load().catch(() => {});
      this.#problem.textContent = isConflict ? say("storyConflict") : `${say("notSaved")} ${causeOf(error)}`;
      this.root.inert = false;
      this.headline.input.focus();
    }
  });

  #finish() {
    this.forget();
    dialog.close();
  }

  forget() {
    unsaved.delete(this.isUnsaved);
    forms.delete(this.story.id);
  }
}

/** Escape closes the form, and what was typed is there when it is opened again. @param {Card} story */
export function correct(story, showsHistory = false) {
  const form = forms.get(story.id) ?? new CorrectionForm(story);
  const opener = currentFocus();
  forms.set(story.id, form);
  relabel(form.root);
  if (showsHistory) form.showHistory();
  dialog.replaceChildren(form.root);
  dialog.ariaLabel = say("correct");
  dialog.onclose = () => {
    if (!form.isUnsaved()) form.forget();
    refocus(opener);
  };
  dialog.showModal();
  // Without it, the story can still be corrected.
  form.load().catch(() => {});
}
