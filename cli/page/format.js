// Numbers and times as people read them.

const NUMBERS = new Intl.NumberFormat("en");

/** @param {number} number @param {string} noun */
export const count = (number, noun) =>
  `${NUMBERS.format(number)} ${noun}${number === 1 ? "" : "s"}`;

/** `1:05.3`, or with hours `2:01:05.3`. @param {number} seconds */
export function clock(seconds, decimals = 1) {
  const scale = 10 ** decimals;
  const rounded = Math.round(seconds * scale) / scale;
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals > 0 ? 3 + decimals : 2, "0");
  return hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const STEPS = [0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/**
 * At most `most` round times of the game's clock, which each load sets anew.
 * @param {{at: number, clock: number}[]} loads
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
export function ticks(loads, from, to, most) {
  const least = (to - from) / Math.max(most, 1);
  const step = STEPS.find((it) => it >= least) ?? 3600 * Math.ceil(least / 3600);
  const decimals = step >= 1 ? 0 : step >= 0.1 ? 1 : 2;
  /** @type {{at: number, label: string}[]} */
  const found = [];
  loads.forEach((load, nth) => {
    const [shift, end] = [load.at - load.clock, Math.min(to, loads[nth + 1]?.at ?? to)];
    const first = Math.ceil((Math.max(from, load.at) - shift) / step);
    for (let more = 0; more <= most && (first + more) * step + shift < end; more++) {
      const time = (first + more) * step;
      const isClear = time + shift - (found.at(-1)?.at ?? -Infinity) > 0.6 * step;
      if (isClear) found.push({ at: time + shift, label: clock(time, decimals) });
    }
  });
  return found;
}
