// Follows the server's stream of events. A browser has six connections for a server, so one tab
// holds the stream and tells the others. Web Locks would need HTTPS, and a phone has no SharedWorker.

/** @import { ServerState } from "openapi" */

import { addressOf } from "./api.js";

const RETRY_MS = 2000;
// The server repeats its state every three seconds.
const SILENCE_MS = 10_000;

/** @param {(state: ServerState | null) => void} receive Gets null while the server is away. */
export function followServer(receive) {
  const tabs = new BroadcastChannel(`jianbao ${location.pathname}`);
  /** @type {EventSource | undefined} */
  let source;
  // The tab that took the stream last keeps it.
  let taken = 0;
  let timer = 0;

  /** @param {() => void} step @param {number} delay */
  function later(step, delay) {
    clearTimeout(timer);
    timer = setTimeout(step, delay);
  }

  function release() {
    source?.close();
    source = undefined;
  }

  /** @param {ServerState | null} state */
  function tell(state) {
    tabs.postMessage({ taken, state });
    receive(state);
  }

  function fail() {
    release();
    tell(null);
    later(take, RETRY_MS);
  }

  function take() {
    release();
    taken = Date.now() + Math.random();
    tabs.postMessage({ taken });
    source = new EventSource(addressOf("/api/stream", {}));
    source.onerror = fail;
    source.onmessage = ({ data }) => {
      later(fail, SILENCE_MS);
      tell(JSON.parse(data));
    };
    later(fail, SILENCE_MS);
  }

  tabs.onmessage = ({ data }) => {
    if (source && !(data.taken > taken)) return;
    release();
    // The holder finds a dead connection first. Past that, it is the holder that has gone.
    later(take, data.hasLeft ? Math.random() * 200 : SILENCE_MS + 2 * RETRY_MS);
    if ("state" in data) receive(data.state);
  };
  addEventListener("pagehide", () => {
    if (source) tabs.postMessage({ hasLeft: true });
    release();
    clearTimeout(timer);
  });
  addEventListener("pageshow", ({ persisted }) => persisted && take());
  // A browser may freeze a tab that is out of sight.
  document.addEventListener("visibilitychange", () => !document.hidden && !source && take());
  take();
}
