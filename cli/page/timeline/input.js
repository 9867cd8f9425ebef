// What the mouse, the wheel and the keys do in the timeline.

import { GUTTER } from "./viewport.js";

/** @import { Viewport } from "./viewport.js" */

/** @type {Record<string, string>} */
const STEPS = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
  p: "previous",
  n: "next",
  Home: "first",
  End: "last",
};

/**
 * @param {{rows: HTMLElement, canvas: HTMLElement, overview: HTMLElement}} elements
 * @param {Viewport} view
 * @param {object} actions
 * @param {() => void} actions.moved
 * @param {(way: string) => void} actions.step
 * @param {(factor: number) => void} actions.zoom
 * @param {(x: number, y: number) => void} actions.click
 * @param {(x: number, y: number) => void} actions.hover
 */
export function listen({ rows, canvas, overview }, view, { moved, step, zoom, click, hover }) {
  /** @param {number} pixels */
  const pan = (pixels) => {
    view.moveTo(view.at(GUTTER + pixels));
    moved();
  };

  rows.addEventListener("scroll", moved);
  rows.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.shiftKey && key === "ArrowLeft") pan(-view.pixels / 2);
    else if (event.shiftKey && key === "ArrowRight") pan(view.pixels / 2);
    else if (STEPS[key]) step(STEPS[key]);
    else if (key === "+" || key === "=") zoom(0.5);
    else if (key === "-") zoom(2);
    else if (key === "0") zoom(Infinity);
    else return;
    event.preventDefault();
  });

  const onWheel = (/** @type {WheelEvent} */ event) => {
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [scale * event.deltaX, scale * event.deltaY];
    const isSideways = event.shiftKey || Math.abs(across) > Math.abs(down);
    if (event.ctrlKey || event.metaKey) {
      view.zoom(Math.exp(down / 300), Math.max(event.offsetX, GUTTER));
      moved();
    } else if (isSideways || rows.scrollHeight <= rows.clientHeight) pan(across + down);
    else return;
    event.preventDefault();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  /** @type {{x: number, isDragging: boolean} | undefined} */
  let press;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = { x: event.clientX, isDragging: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!press) hover(event.offsetX, event.offsetY);
    else if (press.isDragging || Math.abs(event.clientX - press.x) > 4) {
      pan(press.x - event.clientX);
      press = { x: event.clientX, isDragging: true };
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press?.isDragging === false) click(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("lostpointercapture", () => (press = undefined));

  const jump = (/** @type {PointerEvent} */ event) => {
    if (event.buttons !== 1) return;
    overview.setPointerCapture(event.pointerId);
    const share = event.offsetX / overview.clientWidth;
    view.moveTo(view.start + share * (view.end - view.start) - view.span / 2);
    moved();
  };
  overview.addEventListener("pointerdown", jump);
  overview.addEventListener("pointermove", jump);
}
