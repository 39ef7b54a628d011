// The machine's Chromium, for the tests that drive a page.

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

// Only something that hangs takes this long.
export const PATIENCE = Number(process.env.PATIENCE_SECONDS ?? 120) * 1000;
const QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"].map((it) => `--disable-${it}`);

export const which = (program) => execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

export const launchChromium = () => chromium.launch({ executablePath: which("chromium"), args: QUIET });
