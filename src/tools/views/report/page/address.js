// Keeps what the page shows in its address, so that links, reloading and Back work.

import { data } from "./data.js";

/** @import { Section } from "./data.js" */

/**
 * @typedef {object} Pick What is selected. Its elements have the attribute `data-KIND="ID"`.
 * @property {(typeof PICK_KINDS)[number]} kind
 * @property {string} id
 *
 * @typedef {{section: Section, pick?: Pick, column?: string}} State
 */

/** The most specific comes first. */
export const PICK_KINDS = /** @type {const} */ (["block", "value", "variable", "line"]);

/**
 * An address that names no function of the page stands for the first.
 * @returns {State}
 */
export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const kind = PICK_KINDS.find((kind) => fields.has(kind));
  return {
    section: data.functions.find(({ name }) => name === fields.get("function")) ?? data.functions[0],
    pick: kind && { kind, id: fields.get(kind) ?? "" },
    column: fields.get("column") ?? undefined,
  };
}

/**
 * @param {State} state
 * @param {"pushState" | "replaceState"} how
 */
export function writeAddress({ section, pick, column }, how) {
  const fields = new URLSearchParams({ function: section.name });
  if (pick) fields.set(pick.kind, pick.id);
  if (column) fields.set("column", column);
  const hash = `#${fields}`.replaceAll("%3A", ":");
  if (hash !== location.hash) history[how](null, "", hash);
}
