// A loop's card: what was decided about it, and which rules came closest.

import { placeName } from "./data.js";
import { make } from "./dom.js";

/** @import { Card } from "./data.js" */

/** @param {Card} card */
export function makeCard({ title, place, facts, misses, verdict }) {
  const heading = make("h3", "row", [title]);
  if (place) heading.dataset.line = placeName(place);
  const terms = facts.flatMap(([term, entries]) => [
    make("dt", "", [term]),
    ...entries.map((entry) => make("dd", "", [entry])),
  ]);
  const reasons = misses.map(([rule, reason]) =>
    make("li", "", [make("b", "", [rule]), ": ", ...withCode(reason)]),
  );
  return make("article", "card", [
    heading,
    make("dl", "", terms),
    make("p", "verdict", [verdict]),
    make("ol", "misses", reasons),
  ]);
}

/**
 * Sets the words between backticks as code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? make("code", "", [part]) : part));
}
