// Keeps the reader's place, and the keyboard's, while the page changes.

import { byId } from "./elements.js";

/** @param {Element} card */
function isInSight(card) {
  const { top, bottom, left, right, height } = card.getBoundingClientRect();
  return height > 0 && bottom > byId("header").offsetHeight && top < innerHeight && right > 24 && left < innerWidth;
}

/** @param {Element} card */
const isHeld = (card) => card.matches(":focus-within, :has(details[open])") || getSelection()?.containsNode(card, true);

/** @param {string} id */
export function isBeingRead(id) {
  const card = document.getElementById(id);
  return Boolean(card && (isInSight(card) || isHeld(card)));
}

const cardsInSight = () => [...document.querySelectorAll("#stories > *, #panel > article")].filter(isInSight);

/** @typedef {{ owner?: string, name?: string | null }} Focus */

/** @returns {Focus} */
export function currentFocus() {
  const focused = document.activeElement;
  return { owner: focused?.closest("[id]")?.id, name: focused?.getAttribute("name") };
}

/** Focuses the control of that name, though it was built anew, or else the nearest thing to it. @param {Focus} focus */
export function refocus({ owner, name }) {
  const within = document.getElementById(owner ?? "");
  const twin = name ? within?.querySelector(`[name="${CSS.escape(name)}"]`) : within;
  for (const each of [twin, within?.querySelector("summary"), byId("view")]) {
    if (each instanceof HTMLElement) each.focus({ preventScroll: true });
    if (each && each === document.activeElement) return;
  }
}

/** @param {Element} card @param {number} top */
function moveTo(card, top) {
  const moved = card.getBoundingClientRect().top - top;
  if (!moved) return;
  // A short page must first be long enough to scroll.
  document.body.style.minHeight = `${scrollY + moved + innerHeight}px`;
  scrollBy(0, moved);
}

/** Alerts scroll by themselves: down beside the stories, and sideways on a phone. */
function holdAlerts() {
  const strip = byId("strip");
  const cards = [...byId("alerts").children].filter(isInSight);
  const anchor = cards.find(isHeld) ?? (strip.scrollTop || strip.scrollLeft ? cards[0] : null);
  const offset = () => {
    const [card, frame] = [anchor ?? strip, strip].map((each) => each.getBoundingClientRect());
    return [card.left - frame.left, card.top - frame.top];
  };
  const [left, top] = offset();
  return () => anchor?.isConnected && strip.scrollBy(offset()[0] - left, offset()[1] - top);
}

/**
 * Makes a change without moving what is being read, or dropping the focus.
 * At the top of the page, with nothing open, new stories simply appear.
 * @param {() => void} change
 */
export function steadily(change) {
  const cards = cardsInSight();
  const anchor = cards.find(isHeld) ?? (scrollY > 0 ? cards[0] : null);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const [focused, focus, keepAlerts] = [document.activeElement, currentFocus(), holdAlerts()];
  change();
  if (focused && focused !== document.body && !focused.checkVisibility()) refocus(focus);
  keepAlerts();
  if (anchor?.isConnected) moveTo(anchor, top);
}

/** @typedef {{ card?: string, top: number, scrolled: number, alerts: number[], focus: Focus }} Place */

/** @returns {Place} */
export function currentPlace() {
  const card = scrollY > 0 ? cardsInSight().find(({ id }) => id) : undefined;
  const { scrollLeft, scrollTop } = byId("strip");
  const top = card?.getBoundingClientRect().top ?? 0;
  return { card: card?.id, top, scrolled: scrollY, alerts: [scrollLeft, scrollTop], focus: currentFocus() };
}

/** @param {Place} place */
export function returnTo({ card, top, scrolled, alerts, focus }) {
  const anchor = document.getElementById(card ?? "");
  if (anchor) moveTo(anchor, top);
  else scrollTo(0, scrolled);
  byId("strip").scrollTo(alerts[0], alerts[1]);
  if (focus.owner) refocus(focus);
}

export function toTheTop() {
  document.body.style.minHeight = "";
  scrollTo(0, 0);
  byId("strip").scrollTo(0, 0);
}
