// The button that saves a story's package: its text, its subtitles and its clip.

import { addressOf, request } from "./api.js";
import { element, link } from "./elements.js";
import { say } from "./language.js";
import { showFailure } from "./player.js";
import { zone } from "./times.js";

// A long story's video takes minutes to encode.
const PATIENCE_MS = 30 * 60_000;

/** The ids of the stories whose packages are being made. @type {Set<string>} */
const waiting = new Set();

/** @param {string} id */
const label = (id) => say(waiting.has(id) ? "packaging" : "package");

/** @param {string} id */
function relabel(id) {
  const button = document.getElementById(`story-${id}`)?.querySelector("[name=package]");
  if (button) button.textContent = label(id);
}

/** @param {string} id */
async function save(id) {
  if (waiting.has(id)) return;
  waiting.add(id);
  relabel(id);
  try {
    const response = await request(addressOf("/api/stories/{id}/package", { id, zone: zone() }), {}, PATIENCE_MS);
    const name = response.headers.get("Content-Disposition")?.split("UTF-8''")[1] ?? "story.zip";
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: decodeURIComponent(name) }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    showFailure(error);
  }
  waiting.delete(id);
  relabel(id);
}

/** @param {string} id */
export const packageButton = (id) => link("package", label(id), () => save(id));
