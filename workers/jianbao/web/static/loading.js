// Loads parts of the page, and loads them again when the server has news.

import { Refusal } from "./api.js";

const RETRY_MS = 2000;
// After a slow answer, a part rests for this many times as long.
const REST = 3;
export const PAGE = 50;
const LARGEST_PAGE = 500;

/** A part of the page, with at most one request under way. */
export class Part {
  /** Why the last request failed, if it did. @type {unknown} */
  error = null;
  #running = new AbortController();
  #isBusy = false;
  #isStale = false;
  #timer = 0;
  #load;
  #onDone;

  /** @param {(signal: AbortSignal) => Promise<void>} load @param {() => void} onDone */
  constructor(load, onDone) {
    this.#load = load;
    this.#onDone = onDone;
  }

  /** Drops the request that is under way, and asks at once. */
  async now() {
    clearTimeout(this.#timer);
    this.#running.abort();
    this.#running = new AbortController();
    const { signal } = this.#running;
    const started = performance.now();
    this.#isBusy = true;
    this.#isStale = false;
    const error = await this.#load(signal).then(
      () => null,
      (failure) => failure,
    );
    if (signal.aborted) return;
    this.error = error;
    const mayPass = error && !(error instanceof Refusal && error.status < 500);
    this.#isStale ||= mayPass;
    this.#timer = setTimeout(() => this.#rested(), mayPass ? RETRY_MS : REST * (performance.now() - started));
    this.#onDone();
  }

  /** Asks once the request that is under way has ended. */
  soon() {
    if (this.#isBusy) this.#isStale = true;
    else this.now();
  }

  #rested() {
    this.#isBusy = false;
    if (this.#isStale) this.now();
  }
}

/**
 * @template T
 * @typedef {{ items: T[], total: number, is_capped?: boolean, next: string | null }} Page
 */

/**
 * A list that is read a page at a time, to any length.
 * @template {{ id: string | number }} T
 */
export class Pages {
  /** How many items the reader has asked for. */
  size = PAGE;
  /** @type {Page<T>} */
  shown = { items: [], total: 0, next: null };
  #isCurrent = false;
  #ask;

  /** @param {(page: { limit: number, cursor: string }, signal: AbortSignal) => Promise<Page<T>>} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /** @param {number} size */
  reset(size) {
    this.size = size;
    this.shown = { items: [], total: 0, next: null };
    this.outdate();
  }

  outdate() {
    this.#isCurrent = false;
  }

  /**
   * Reads on to `size`. An item that is being read stays, though newer ones have pushed it past that.
   * @param {AbortSignal} signal @param {(item: T) => boolean} isBeingRead
   */
  async load(signal, isBeingRead) {
    const held = this.shown.items.findLast(isBeingRead)?.id;
    /** @type {Page<T>} */
    let page = this.#isCurrent ? this.shown : { items: [], total: 0, next: "" };
    const items = new Map(page.items.map((item) => [item.id, item]));
    const lacksHeld = () => held !== undefined && !items.has(held) && items.size < this.size + LARGEST_PAGE;
    this.#isCurrent = true;
    try {
      while (page.next !== null && (items.size < this.size || lacksHeld())) {
        const limit = Math.min(items.size < this.size ? this.size - items.size : PAGE, LARGEST_PAGE);
        page = await this.#ask({ limit, cursor: page.next }, signal);
        for (const item of page.items) items.set(item.id, item);
      }
    } catch (error) {
      this.outdate();
      throw error;
    }
    this.size = Math.max(this.size, items.size);
    this.shown = { ...page, items: [...items.values()] };
    return this.shown;
  }
}
