// What the views and the panel share: the status, and what the user has chosen.

/** @import { Mark, Params, Status } from "./api.js" */

/**
 * A mark may come with a rule to look at, and a rule with one of its lines.
 * @typedef {{mark: Mark, rule?: string} | {mark?: undefined, rule: string, line?: string | null}} Choice
 */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => void} refresh It is called while there is a log, on showing and on each change.
 * @property {() => void} [focus]
 */

export class App extends EventTarget {
  /** @type {Status | undefined} */
  status;
  /** @type {Choice | undefined} */
  choice;
  /** What led to `choice`, within the panel. @type {Choice[]} */
  trail = [];
  /** For the timeline to find once it is shown. @type {{where: Params, rule?: string} | undefined} */
  sought;

  /** Shows `choice` in the panel. @param {Choice | undefined} choice @param {Choice[]} trail */
  choose(choice, trail = []) {
    [this.choice, this.trail] = [choice, trail];
    this.dispatchEvent(new Event("choose"));
  }

  /** The same, with a way back. @param {Choice} choice */
  follow(choice) {
    this.choose(choice, this.choice ? [...this.trail, this.choice] : []);
  }

  back() {
    if (this.trail.length > 0) this.choose(this.trail.at(-1), this.trail.slice(0, -1));
  }

  /** Goes to a mark in the timeline. @param {Params} where As for `find`. @param {string} [rule] */
  reveal(where, rule) {
    this.sought = { where: { ...where, epoch: this.status?.epoch }, rule };
    this.dispatchEvent(new Event("reveal"));
  }
}
