// Builds elements. Speech only ever becomes text nodes, so markup in it stays text.

/** @typedef {Node | string | false | 0 | null | undefined} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} properties @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

/** @param {Element} parent @param {Child[]} children */
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/** An element of index.html. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

export const TYPES = ["PER", "ORG", "LOC"];
/** @param {string} type */
export const typeClass = (type) => (TYPES.includes(type) ? type : "");

/** @param {keyof HTMLElementTagNameMap} tag @param {string} className @param {Child[]} children */
export const speech = (tag, className, ...children) => element(tag, { className, lang: "zh" }, ...children);
/** @param {string} className @param {string} text */
export const badge = (className, text, title = "") => element("span", { className: `badge ${className}`, title }, text);
/** @param {string} name */
export const channelName = (name) => element("bdi", { className: "channel" }, name);

/**
 * A button that looks like a link. By its `name`, the focus finds it again after a change.
 * @param {string} name @param {Child} text @param {() => unknown} onclick
 */
export const link = (name, text, onclick) =>
  element("button", { type: "button", className: "link", name, onclick }, text);

/**
 * The text, with a part of it wrapped for each mark. Spans count code points, as Python does.
 * @template {{ span: number[] }} M
 * @param {string} text @param {M[]} marks @param {(part: string, mark: M) => Node} wrap
 */
export function marked(text, marks, wrap) {
  const characters = [...text];
  const pieces = [];
  let at = 0;
  for (const mark of marks) {
    const [start, end] = mark.span;
    if (start < at) continue;
    pieces.push(characters.slice(at, start).join(""), wrap(characters.slice(start, end).join(""), mark));
    at = end;
  }
  return [...pieces, characters.slice(at).join("")];
}

/** @param {string} text @param {number[][]} spans */
export function lit(text, spans) {
  const marks = spans.map((span) => ({ span }));
  return marked(text, marks, (part) => element("mark", {}, part));
}

/** @typedef {{ key: string, content: unknown, build: (old?: HTMLElement) => HTMLElement }} Piece */

/** @type {WeakMap<Element, Map<string, { content: string, node: HTMLElement }>>} */
const shown = new WeakMap();

/**
 * Makes `list` show `pieces`. What has not changed is left alone, so that it stays open and selected.
 * @param {Element} list @param {Piece[]} pieces @param {unknown} [context] A change in it rebuilds them all.
 */
export function reconcile(list, pieces, context) {
  const before = shown.get(list) ?? new Map();
  const after = new Map();
  for (const { key, build, ...piece } of pieces) {
    const content = JSON.stringify([piece.content, context]);
    const old = before.get(key);
    after.set(key, old?.content === content ? old : { content, node: build(old?.node) });
  }
  for (const [key, old] of before) {
    if (after.get(key)?.node !== old.node) old.node.remove();
  }
  let next = list.firstChild;
  for (const { node } of after.values()) {
    if (next && node === next) next = next.nextSibling;
    else list.insertBefore(node, next);
  }
  shown.set(list, after);
}
