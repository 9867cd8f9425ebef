// Which part of the log the timeline shows, and where things are on its canvas, in CSS pixels.

export const GUTTER = 150;
export const AXIS = 26;
export const ROW = 56;

/** In seconds: the span at first, and the least. */
const FIRST_SPAN = 18;
const LEAST_SPAN = 0.2;

export class Viewport {
  from = 0;
  span = FIRST_SPAN;
  width = 0;
  height = 0;
  /** How far the rows are scrolled. */
  top = 0;
  start = 0;
  end = 0;
  /** It keeps the end of a growing log in view. */
  isPinned = true;

  get pixels() {
    return Math.max(this.width - GUTTER, 1);
  }

  get to() {
    return this.from + this.span;
  }

  /** @param {number} at */
  x(at) {
    return GUTTER + ((at - this.from) / this.span) * this.pixels;
  }

  /** @param {number} x */
  at(x) {
    return this.from + ((x - GUTTER) / this.pixels) * this.span;
  }

  /** The top of the row at a position. @param {number} position */
  y(position) {
    return AXIS + position * ROW - this.top;
  }

  /** The position of the row at `y`. @param {number} y */
  position(y) {
    return Math.floor((y - AXIS + this.top) / ROW);
  }

  /** Leaves a little room before the log, and room after it for the last line's words. @param {number} from */
  moveTo(from) {
    const [least, most] = [this.start - 0.02 * this.span, this.end - 0.8 * this.span];
    this.from = Math.max(least, Math.min(from, most));
    this.isPinned = this.to >= this.end;
  }

  /** The time at `x` stays where it is. @param {number} factor @param {number} x */
  zoom(factor, x) {
    const [at, most] = [this.at(x), Math.max(1.1 * (this.end - this.start), FIRST_SPAN)];
    this.span = Math.max(LEAST_SPAN, Math.min(this.span * factor, most));
    this.moveTo(at - ((x - GUTTER) / this.pixels) * this.span);
  }

  showAll() {
    this.span = Math.max(1.1 * (this.end - this.start), 1);
    this.moveTo(-Infinity);
  }

  /** Moves no more than it must. @param {number} at */
  bringIntoView(at) {
    if (at < this.from || at > this.from + 0.85 * this.span) this.moveTo(at - 0.3 * this.span);
    this.isPinned = false;
  }

  /** @param {number} start @param {number} end @param {boolean} isFirst */
  setLog(start, end, isFirst) {
    const [hasMoved, wasPinned] = [end !== this.end, this.isPinned];
    [this.start, this.end] = [start, end];
    this.moveTo(isFirst ? -Infinity : hasMoved && wasPinned ? Infinity : this.from);
    this.isPinned = wasPinned;
  }
}
