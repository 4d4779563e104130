// Saves the search that is shown as a topic.

import { get, send } from "./api.js";
import { ask } from "./dialog.js";
import { element } from "./elements.js";
import { filterBy, filters } from "./filters.js";
import { label } from "./language.js";

/** A search for these very words. @param {string} text */
export const phrase = (text) => `"${text.replace(/["“”「」]/g, " ").trim()}"`;

/** A topic keeps the words, the name and the channel, and those of the topic that it narrows. */
export async function saveAsTopic() {
  const known = filters.topic ? await get("/api/topics", {}).catch(() => []) : [];
  const wider = known.find(({ name }) => name === filters.topic);
  const parts = [wider?.search, filters.search.trim(), filters.name && phrase(filters.name)].filter(Boolean);
  const channels = filters.channel ? [filters.channel] : (wider?.channels ?? []);
  const name = element("input", { lang: "zh", required: true, maxLength: 64 });
  const search = element("input", { lang: "zh", required: true, maxLength: 500 });
  const alerts = element("input", { type: "checkbox", checked: true });
  search.value = parts.length > 1 ? parts.map((part) => `(${part})`).join(" ") : parts.join("");
  const fields = [
    element("label", {}, label("topicName"), name),
    element("label", {}, label("filter search"), search),
    channels.length && element("p", { className: "empty" }, label("filter channel"), ` ${channels.join(", ")}`),
    (filters.speaker || filters.review) && element("p", { className: "empty" }, label("topicLacks")),
    element("label", { className: "check" }, alerts, label("topicAlerts")),
  ];
  ask("save", fields, async () => {
    const topic = {
      name: name.value.trim().replace(/\s+/g, " "),
      search: search.value,
      channels,
      alerts: alerts.checked,
    };
    await send("post", "/api/topics", {}, topic);
    filterBy({ topic: topic.name, search: "", name: "", channel: "" });
    return undefined;
  });
}
