// The forms for the watch list, the word list and the topics. Each is built once, so that it keeps what is typed.

/** @import { ListState, ListVersion } from "openapi" */

import { get, Refusal, send } from "./api.js";
import { badge, byId, element, fill, link, reconcile } from "./elements.js";
import { action, oneAtATime, saveButton, unsaved } from "./forms.js";
import { causeOf, label, language, say } from "./language.js";
import { steadily } from "./place.js";
import { timeOfDay, zone } from "./times.js";

/** @param {HTMLTextAreaElement} input @param {number} number */
function selectLine(input, number) {
  const lines = input.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  input.focus();
  input.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  input.scrollTop = ((number - 0.5) * input.scrollHeight) / lines.length - input.clientHeight / 2;
}

class ListForm {
  /** The version that the typed text was made from. @type {ListState | null} */
  #base = null;
  #input = element("textarea", { lang: "zh", rows: 12, spellcheck: false, wrap: "off", readOnly: true });
  #note = element("small", {});
  #doubt = element("p", { className: "problem", role: "status" });
  #theirs = element("div", { className: "theirs" });
  #result = element("span", { className: "result", ariaLive: "polite" });
  #withdraw = action("withdraw", () => this.#mayDiscard() && this.#save(null));
  #versions = element("ol", {});
  #history = element("details", { className: "history" }, element("summary", {}, label("versions")), this.#versions);

  /** @param {"watch" | "words" | "topics"} name */
  constructor(name) {
    this.name = name;
    const form = element(
      "form",
      {},
      element("label", {}, label(`${name} list`), this.#input),
      this.#note,
      this.#doubt,
      this.#theirs,
      element("div", { className: "buttons" }, this.#result, this.#withdraw, saveButton()),
      this.#history,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#isUnsaved()) this.#save(this.#input.value);
    };
    this.#input.oninput = () => this.#tell("", this.#isUnsaved() && label("unsaved"));
    unsaved.add(() => this.#isUnsaved());
    byId("lists").append(element("article", { id: `list-${name}` }, form));
  }

  #isUnsaved() {
    return this.#base !== null && this.#input.value !== this.#base.text.replace(/\r\n?/g, "\n");
  }

  #mayDiscard() {
    return !this.#isUnsaved() || confirm(say("discard"));
  }

  /** @param {string} className @param {(Node | string | false)[]} words */
  #tell(className, ...words) {
    this.#result.className = `result ${className}`;
    fill(this.#result, ...words);
  }

  /** @param {ListState} list @param {boolean} keepsTyped */
  #take(list, keepsTyped) {
    this.#base = list;
    if (!keepsTyped && this.#input.value !== list.text) this.#input.value = list.text;
    this.#input.readOnly = false;
    this.#withdraw.hidden = !list.is_edited;
    fill(this.#note, label(`${this.name} format`), " ", label(list.replaces_file ? "replacesFile" : "addsToFile"));
    const unknown = list.unknown_channels?.join(", ");
    this.#doubt.hidden = !unknown;
    fill(this.#doubt, label("unknownChannels"), unknown ?? "");
  }

  /** @param {AbortSignal} signal */
  async load(signal) {
    const { name } = this;
    const [list, versions] = await Promise.all([
      get("/api/lists/{name}", { name }, signal),
      get("/api/lists/{name}/versions", { name }, signal),
    ]);
    if (!this.#isUnsaved() && list.version >= (this.#base?.version ?? 0)) this.#take(list, false);
    this.#history.hidden = !versions.length;
    const pieces = versions.map((each) => ({
      key: String(each.version),
      content: [each, each.version === list.version],
      build: () => this.#past(each, each.version === list.version),
    }));
    steadily(() => reconcile(this.#versions, pieces, [language(), zone()]));
  }

  /** @param {ListVersion} past @param {boolean} isCurrent */
  #past({ version, saved, lines }, isCurrent) {
    const text = element("pre", { lang: "zh", hidden: true, tabIndex: 0 });
    const read = () => get("/api/lists/{name}/versions/{version}", { name: this.name, version });
    /** @param {(list: ListState) => unknown} use */
    const withIt = (use) => () => read().then(use, (error) => this.#tell("problem", causeOf(error)));
    const view = withIt((list) => Object.assign(text, { hidden: !text.hidden, textContent: list.text }));
    const restore = withIt((list) => this.#mayDiscard() && this.#save(list.is_edited ? list.text : null));
    return element(
      "li",
      {},
      saved && timeOfDay(saved * 1000),
      element("b", {}, say("version", version)),
      element("span", {}, lines === null ? say("withdrawn") : say("lines", lines ?? 0)),
      link(`view-${version}`, say("view"), view),
      isCurrent ? badge("edited", say("inUse")) : link(`restore-${version}`, say("restore"), restore),
      text,
    );
  }

  #save = oneAtATime(async (/** @type {string | null} */ text) => {
    const [{ name }, typed, version] = [this, this.#input.value, this.#base?.version ?? 0];
    try {
      const list = await send("put", "/api/lists/{name}", { name }, { version, text });
      this.#take(list, this.#input.value !== typed);
      fill(this.#theirs);
      this.#tell("saved", label("saved"));
    } catch (error) {
      this.#tell("problem", label("notSaved"), " ", causeOf(error));
      if (error instanceof Refusal && error.line) selectLine(this.#input, error.line);
      if (error instanceof Refusal && error.status === 409) await this.#showTheirs().catch(() => {});
    }
  });

  async #showTheirs() {
    const before = new Set(this.#base?.text.split("\n"));
    const list = await get("/api/lists/{name}", { name: this.name });
    const after = new Set(list.text.split("\n"));
    const changes = [
      ...[...after].filter((line) => line && !before.has(line)).map((line) => element("ins", {}, line)),
      ...[...before].filter((line) => line && !after.has(line)).map((line) => element("del", {}, line)),
    ];
    const takeTheirs = () => {
      if (!this.#mayDiscard()) return;
      this.#take(list, false);
      fill(this.#theirs);
      this.#tell("");
    };
    this.#take(list, true);
    const title = element("b", {}, label("theirChanges"));
    fill(
      this.#theirs,
      title,
      link("theirs", label("useTheirs"), takeTheirs),
      element("pre", { lang: "zh" }, ...changes),
    );
    this.#tell("problem", label("listConflict"));
  }
}

const forms = [new ListForm("watch"), new ListForm("words"), new ListForm("topics")];

/** @param {AbortSignal} signal */
export const loadLists = (signal) => Promise.all(forms.map((form) => form.load(signal)));
