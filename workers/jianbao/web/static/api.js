// Asks the server. Paths, parameters and answers are checked against its OpenAPI document.

/** @import { Features } from "openapi" */
/** @import { Answer, Body, Parameters, PathOf } from "requests" */

const PATIENCE_MS = 60_000;

/** The server's own refusal. Any other failure, such as a proxy's page, means that it is away. */
export class Refusal extends Error {
  /** @param {Response} response @param {string} cause */
  constructor({ status, headers }, cause) {
    super(cause.trim());
    this.status = status;
    this.reason = headers.get("Jianbao-Reason") ?? "";
    this.line = Number(headers.get("Jianbao-Line"));
  }
}

/** What the server can do, once it has said. @type {Features} */
export const features = { audio: false, is_temporary: false, zone: null, reasons: {}, addresses: [], media: false };

/** Relative, for a proxy that serves the page under a path. @param {string} path @param {object} parameters */
function relative(path, parameters) {
  let address = path.slice(1);
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(parameters)) {
    if (address.includes(`{${key}}`)) address = address.replace(`{${key}}`, encodeURIComponent(value));
    else for (const each of [value].flat()) if ((each ?? "") !== "") query.append(key, each);
  }
  return query.size ? `${address}?${query}` : address;
}

/** @type {<P extends PathOf<"get">>(path: P, parameters: Parameters<P, "get">) => string} */
export const addressOf = relative;

/** @param {string} address @param {RequestInit} [options] */
export async function request(address, options = {}, patience = PATIENCE_MS) {
  const signal = AbortSignal.any([AbortSignal.timeout(patience), ...(options.signal ? [options.signal] : [])]);
  const response = await fetch(address, { ...options, signal });
  if (response.ok) return response;
  if (!response.headers.has("Jianbao-Reason")) throw new Error(`something else answered ${response.status}`);
  throw new Refusal(response, await response.text());
}

/**
 * @template {PathOf<"get">} P
 * @param {P} path @param {Parameters<P, "get">} parameters @param {AbortSignal} [signal]
 * @returns {Promise<Answer<P, "get">>}
 */
export async function get(path, parameters, signal) {
  return (await request(relative(path, parameters), { signal })).json();
}

/**
 * @template {"post" | "put"} M
 * @template {PathOf<M>} P
 * @param {M} method @param {P} path @param {Parameters<P, M>} parameters @param {Body<P, M>} body
 * @returns {Promise<Answer<P, M>>}
 */
export async function send(method, path, parameters, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(relative(path, parameters), options)).json();
}
