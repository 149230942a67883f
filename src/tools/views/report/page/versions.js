// Rebuilds a function's listing after each pass from the stored changes.

import { data, readLine } from "./data.js";

/** @import { Line, Section, Stage, Step } from "./data.js" */

/**
 * @typedef {{line: Line, change?: "added" | "removed"}} Row
 * @typedef {{title: string, stage: Stage, rows: Row[], removesFunction?: boolean}} Version
 */

/**
 * One for each pass that changed the function, or removed it.
 * @param {Section} section
 */
export function versionsOf(section) {
  /** @type {Version[]} */
  const versions = [];
  /** @type {Line[]} */
  let lines = [];
  for (const step of section.steps) {
    const { title, stage } = data.passes[step.pass];
    const isFirst = stage !== versions.at(-1)?.stage;
    const rows = applyStep(step, isFirst ? [] : lines, (index) => readLine(index, section, stage));
    lines = rows.filter((row) => row.change !== "removed").map((row) => row.line);
    versions.push({ title, stage, rows: withOrigins(isFirst ? lines.map((line) => ({ line })) : rows) });
  }
  const remover = data.passes.at(section.lastPass + 1);
  if (remover) {
    versions.push({
      ...remover,
      rows: withOrigins(lines.map((line) => ({ line, change: "removed" }))),
      removesFunction: true,
    });
  }
  return versions;
}

/**
 * Heads each stretch of inlined code with its function and file.
 * @param {Row[]} rows
 * @returns {Row[]}
 */
function withOrigins(rows) {
  /** @type {string | undefined} */
  let current;
  return rows.flatMap((row) => {
    const { place, inlinedFrom } = row.line;
    if (!place || inlinedFrom === current) return row;
    current = inlinedFrom;
    const tokens = [{ kind: "origin", text: `inlined ${inlinedFrom}, ${data.files[place[0]].short}` }];
    return inlinedFrom ? [{ line: { indent: 1, tokens, place: null } }, row] : row;
  });
}

/**
 * @param {Step} step
 * @param {Line[]} before
 * @param {(index: number) => Line} read
 */
function applyStep({ labels, edits }, before, read) {
  /** @type {Row[]} */
  const rows = [];
  let next = 0;
  const takeOld = (/** @type {number} */ count) =>
    before.slice(next, (next += count)).map((line) => relabel(line, labels));
  for (const { keep = 0, remove = 0, add = [], restate = [] } of edits) {
    for (const line of takeOld(keep)) rows.push({ line });
    for (const line of takeOld(remove)) rows.push({ line, change: "removed" });
    for (const index of add) rows.push({ line: read(index), change: "added" });
    for (const index of restate) rows.push({ line: read(index) });
    next += restate.length;
  }
  return rows;
}

/**
 * @param {Line} line
 * @param {Step["labels"]} labels
 * @returns {Line}
 */
function relabel(line, labels) {
  const isStale = (/** @type {Line["tokens"][0]} */ { kind, text }) => kind === "label" && text in labels;
  if (!line.tokens.some(isStale)) return line;
  return { ...line, tokens: line.tokens.map((it) => (isStale(it) ? { ...it, text: labels[it.text] } : it)) };
}
