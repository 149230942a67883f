// The chosen function's columns, and their buttons. A column is built only once it comes into view.

import { makeCard, withCode } from "./cards.js";
import { data } from "./data.js";
import { drawDiagram } from "./diagram.js";
import { find, findAll, make, makeButton } from "./dom.js";
import { listingColumns, makeListing } from "./listing.js";
import { bringIntoView, isInView, scrollToUpperPart } from "./scrolling.js";
import { holdsPick } from "./selection.js";
import { versionsOf } from "./versions.js";

/** @import { Pick } from "./address.js" */
/** @import { Section } from "./data.js" */
/** @import { Row, Version } from "./versions.js" */

/**
 * @typedef {object} Plan
 * @property {string} title No two columns of a function share one.
 * @property {string} subtitle
 * @property {string} kind Its CSS class.
 * @property {string} width
 * @property {Row[]} rows Empty unless it is a listing.
 * @property {(pane: HTMLElement) => void} fill
 *
 * @typedef {Plan & {element: HTMLElement, pane: HTMLElement, button: HTMLElement}} Column
 */

const STAGE_NAMES = { steptree: "StepTree", joinir: "JoinIR", mir: "MIR" };
/** In characters. A wider listing scrolls within its column. */
const MAX_LISTING_WIDTH = 100;
const TOO_LARGE =
  "This graph is too large to draw here. Try `hakorune dot --view outline`, or `hakorune dot FILE:LINE`.";

export class Columns {
  /** @type {Column[]} */
  all = [];
  strip = find("#columns", HTMLElement);
  #watcher = new IntersectionObserver((entries) => this.#buildSeen(entries), {
    root: this.strip,
    rootMargin: "0px 200px",
  });
  #onBuilt;

  /** @param {(column: Column) => void} onBuilt */
  constructor(onBuilt) {
    this.#onBuilt = onBuilt;
  }

  /** @param {Section} section */
  show(section) {
    this.#watcher.disconnect();
    this.all = plansOf(section).map(makeColumn);
    this.strip.replaceChildren(...this.all.map((column) => column.element));
    this.strip.scrollLeft = 0;
    find("nav", HTMLElement).replaceChildren(
      ...this.all.map((column) => column.button),
      makeIdleList(section),
    );
    const [notice, fate] = [find("#fate", HTMLElement), fateOf(section)];
    notice.replaceChildren(...withCode(fate));
    notice.hidden = !fate;
    for (const { pane } of this.all) this.#watcher.observe(pane);
  }

  /** The columns that the strip shows at least half of. */
  inView() {
    const frame = this.strip.getBoundingClientRect();
    return this.all.filter(({ element }) => {
      const { left, right, width } = element.getBoundingClientRect();
      return Math.min(right, frame.right) - Math.max(left, frame.left) >= Math.min(width, frame.width) / 2;
    });
  }

  /** @param {Column} column */
  build(column) {
    if (column.pane.hasChildNodes() || column.element.classList.contains("folded")) return;
    column.fill(column.pane);
    this.#onBuilt(column);
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #buildSeen(entries) {
    const seen = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
    for (const column of this.all) if (seen.includes(column.pane)) this.build(column);
  }

  /** @param {Column} column */
  scrollTo(column) {
    fold(column, false);
    this.build(column);
    this.strip.scrollLeft +=
      column.element.getBoundingClientRect().left - this.strip.getBoundingClientRect().left;
    for (const other of this.all) other.button.ariaCurrent = other === column ? "true" : null;
    column.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * Marks the passes that added or removed a line of the selection.
   * @param {Pick | undefined} pick
   */
  markPasses(pick) {
    for (const { rows, button, element } of this.all) {
      const isMarked = pick !== undefined && rows.some(({ line, change }) => change && holdsPick(line, pick));
      for (const marked of [button, element]) marked.classList.toggle("marked", isMarked);
      button.title = isMarked ? "This pass changed the selection" : "";
    }
  }
}

/**
 * Scrolls a listing to its first change. With `onwards`, to the first that lies below the view, if there is one.
 * @param {Column} column
 */
export function scrollToChange({ rows, pane }, onwards = false) {
  const elements = findAll(".row", pane);
  const starts = elements.filter((_, index) => rows[index]?.change && !rows[index - 1]?.change);
  const bottom = pane.getBoundingClientRect().top + pane.clientHeight;
  const target =
    (onwards && starts.find((row) => row.getBoundingClientRect().bottom > bottom)) || starts.at(0);
  if (!target) return;
  if (!isInView(target, pane)) scrollToUpperPart(target, pane);
  bringIntoView(target, pane);
}

/**
 * @param {Column} column
 * @param {boolean} isFolded
 */
function fold({ element }, isFolded) {
  element.classList.toggle("folded", isFolded);
  find("h2 button", HTMLElement, element).ariaExpanded = String(!isFolded);
}

/**
 * @param {Plan} plan
 * @returns {Column}
 */
function makeColumn(plan) {
  const { title, subtitle, kind, width } = plan;
  const pane = make("div", "pane");
  Object.assign(pane, { tabIndex: 0, ariaLabel: title });
  const heading = makeButton([title, make("small", "", [subtitle])]);
  const element = make("div", `column ${kind}`, [make("h2", "", [heading]), pane]);
  element.style.setProperty("--width", width);
  const column = { ...plan, element, pane, button: makeButton([title], kind) };
  heading.addEventListener("click", () => fold(column, !element.classList.contains("folded")));
  fold(column, false);
  return column;
}

/**
 * @param {Section} section
 * @returns {Plan[]}
 */
function plansOf(section) {
  /** @type {Plan} */
  const loops = {
    title: "loops",
    subtitle: "decisions",
    kind: "loops",
    width: "320px",
    rows: [],
    fill: (pane) => section.cards.forEach((card) => pane.append(makeCard(card))),
  };
  const diagrams = (/** @type {boolean} */ isOptimised) =>
    section.diagrams.filter((it) => it.isOptimised === isOptimised).map((it) => diagramPlan(it, section));
  return [
    ...(section.cards.length ? [loops] : []),
    ...diagrams(false),
    ...versionsOf(section).map(listingPlan),
    ...diagrams(true),
  ];
}

/**
 * @param {Section["diagrams"][0]} timed
 * @param {Section} section
 * @returns {Plan}
 */
function diagramPlan({ isOptimised, diagram }, section) {
  const title = isOptimised ? "final CFG" : "CFG";
  return {
    title,
    subtitle: isOptimised ? "after optimisation" : "before optimisation",
    kind: "picture",
    width: `clamp(340px, ${(diagram?.width ?? 0) + 20}px, max(50vw, 800px))`,
    rows: [],
    fill: (pane) =>
      diagram
        ? drawDiagram(pane, diagram, section, title)
        : pane.append(make("p", "notice", withCode(TOO_LARGE))),
  };
}

/**
 * @param {Version} version
 * @returns {Plan}
 */
function listingPlan({ title, stage, rows, removesFunction }) {
  const count = (/** @type {Row["change"]} */ change) => rows.filter((row) => row.change === change).length;
  const [added, removed] = [count("added"), count("removed")];
  const subtitle = STAGE_NAMES[stage] + (added + removed ? ` +${added} −${removed}` : "");
  return {
    title,
    subtitle: removesFunction ? "removes the function" : subtitle,
    kind: removesFunction ? `${stage} remover` : stage,
    width: `${Math.min(MAX_LISTING_WIDTH, Math.max(48, listingColumns(rows))) + 2}ch`,
    rows,
    fill: (pane) => pane.append(makeListing(rows, title)),
  };
}

/** @param {Section} section */
function makeIdleList({ firstPass, lastPass, steps }) {
  const passes = data.passes.filter(
    (_, index) => index >= firstPass && index <= lastPass && !steps.some((step) => step.pass === index),
  );
  const summary = make("summary", "", [`Passes that changed nothing here: ${passes.length}`]);
  return make("details", "", [summary, passes.map((pass) => pass.title).join(", ")]);
}

/**
 * Names the pass that makes the function, and the one that removes it.
 * @param {Section} section
 */
function fateOf({ firstPass, lastPass, inlinedInto }) {
  const remover = data.passes.at(lastPass + 1);
  const sentences = [
    firstPass > 0 && `\`${data.passes[firstPass].title}\` makes this function, as a copy of its namesake.`,
    remover &&
      `\`${remover.title}\` removes this function, since no call of it is left. None of this code is final.`,
    remover &&
      inlinedInto.length > 0 &&
      `It runs inlined in ${inlinedInto.map((name) => `\`${name}\``).join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
