// Starts `sayso inspect` and Chromium. SAYSO and CHROMIUM may name the programs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const SAYSO = resolve(process.env.SAYSO ?? join(ROOT, "target/debug/sayso"));

export const launch = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** A scratch folder, with a copy of one of the repository's examples if that is named. */
export class Folder {
  path = mkdtempSync(join(tmpdir(), "sayso inspect "));
  /** @type {import("node:child_process").ChildProcess[]} */
  servers = [];

  /** @param {string} [example] */
  constructor(example) {
    if (example) cpSync(join(ROOT, "examples", example), this.path, { recursive: true });
  }

  /** @param {string} name */
  file(name) {
    return join(this.path, name);
  }

  /** @param {string[]} words */
  run(...words) {
    execFileSync(SAYSO, words, { cwd: this.path, stdio: ["ignore", "ignore", "inherit"] });
  }

  /** Gives the address that it prints. @param {string[]} words */
  async inspect(...words) {
    const server = spawn(SAYSO, ["inspect", ...words], {
      cwd: this.path,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.servers.push(server);
    for await (const line of createInterface(server.stdout)) {
      const address = /http:\S+/.exec(line)?.[0];
      if (address) return address;
    }
    throw new Error(`sayso inspect ${words.join(" ")} printed no address`);
  }

  async stop() {
    const running = this.servers.splice(0).filter((server) => server.kill());
    await Promise.all(running.map((server) => once(server, "exit")));
  }

  async remove() {
    await this.stop();
    rmSync(this.path, { recursive: true });
  }
}

/** Waits until the timeline has its tile and has drawn it. @param {import("playwright-core").Page} page */
export async function drawn(page) {
  const frame = () => page.evaluate(() => new Promise(requestAnimationFrame));
  await page.locator(".rows").waitFor();
  await frame();
  await page.locator(".rows[aria-busy=false]").waitFor();
  await frame();
}
