// Makes docs/inspector.png from the sample game. It needs pngquant, fonts-inter and fonts-sil-charis.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Folder, ROOT, drawn, launch } from "./harness.js";

const [browser, folder] = [await launch(), new Folder("piano")];
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 660 } });
  await page.goto(await folder.inspect("piano.play"));
  await drawn(page);
  await page.keyboard.press("/");
  await page.keyboard.type("ShieldedThePiano");
  await page.getByRole("button", { name: "ShieldedThePiano" }).click();
  await page.getByRole("button", { name: /^0:/ }).click();
  await page.locator(".transcript [aria-current]").click();
  await page.getByRole("button", { name: "Back" }).waitFor({ state: "detached" });
  await page.getByRole("heading", { name: "Winner" }).waitFor();
  await page.mouse.move(0, 0);
  await drawn(page);
  const output = join(ROOT, "docs/inspector.png");
  execFileSync("pngquant", ["--force", "--strip", "--nofs", "--output", output, "96", "-"], {
    input: await page.screenshot(),
  });
} finally {
  await browser.close();
  await folder.remove();
}
