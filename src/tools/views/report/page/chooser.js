// The list of functions, and its filter.

import { data } from "./data.js";
import { find } from "./dom.js";

/** @import { Section } from "./data.js" */

export class Chooser {
  filter = find("#filter", HTMLInputElement);
  #list = find("#chooser", HTMLSelectElement);
  #shown = data.functions[0];
  #onChoice;

  /** @param {(section: Section) => void} onChoice */
  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.#list.addEventListener("change", () =>
      this.#choose(data.functions.find(({ name }) => name === this.#list.value)),
    );
    this.filter.addEventListener("input", () => this.show(this.#shown));
    this.filter.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && this.#matches().length > 0) {
        this.#choose(this.#matches()[0]);
        this.filter.blur();
      } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
        event.preventDefault();
        this.move(event.key === "ArrowDown" ? 1 : -1);
      }
    });
  }

  /**
   * The list holds the function that is shown even if the filter does not, so it never names another.
   * @param {Section} shown
   */
  show(shown) {
    this.#shown = shown;
    const matches = new Set(this.#matches());
    const options = document.createDocumentFragment();
    for (const section of data.functions.filter((it) => it === shown || matches.has(it))) {
      const isRemoved = section.lastPass < data.passes.length - 1;
      options.append(new Option(section.name + (isRemoved ? " (removed)" : ""), section.name));
    }
    this.#list.replaceChildren(options);
    this.#list.value = shown.name;
    const total = `${data.functions.length} ${data.functions.length === 1 ? "function" : "functions"}`;
    find("#matches", HTMLOutputElement).value = this.filter.value ? `${matches.size} of ${total}` : total;
  }

  /**
   * Goes to the next or the previous function that the filter lets through.
   * @param {1 | -1} direction
   */
  move(direction) {
    const matches = this.#matches();
    const index = matches.indexOf(this.#shown);
    this.#choose(index < 0 ? matches.at(0) : matches.at((index + direction) % matches.length));
  }

  /** @param {Section | undefined} section */
  #choose(section) {
    if (section) this.#onChoice(section);
  }

  /** Those whose names hold every word of the filter. */
  #matches() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    return data.functions.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  }
}
