// Starts code-server on the working folder with the packaged extension, and drives it in a user's terms.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { launchChromium, PATIENCE, which } from "./chromium.mjs";

export async function withWorkbench(home, pictures, settings, drive) {
  mkdirSync(`${home}/data/User`, { recursive: true });
  const plain = {
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "chat.disableAIFeatures": true,
    "typescript.disableAutomaticTypeAcquisition": true,
    "editor.minimap.enabled": false,
    "remote.autoForwardPorts": false,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
  };
  writeFileSync(`${home}/data/User/settings.json`, JSON.stringify({ ...plain, ...settings }));
  // It brings its own Node.
  const program = realpathSync(which("code-server"));
  const own = `${dirname(which("code-server"))}/../code-server/bin`;
  // Without VSCODE_CLI it would take the PATH from a login shell.
  const env = { ...process.env, VSCODE_CLI: "1", EXTENSIONS_GALLERY: "{}", PATH: `${own}:${process.env.PATH}` };
  const folders = ["--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`];
  execFileSync(program, [...folders, "--install-extension", `${import.meta.dirname}/../resect.vsix`], { env });
  const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
  const options = { env, detached: true, stdio: ["ignore", "pipe", "ignore"] };
  const server = spawn(program, [...folders, ...flags.split(" "), "--disable-workspace-trust"], options);
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1100, height: 680 } });
  const workbench = new Workbench(page, pictures, server.pid);
  try {
    page.setDefaultTimeout(PATIENCE);
    await page.goto(`${await addressOf(server)}?folder=${process.cwd()}`);
    await page.getByRole("treeitem", { name: "src" }).waitFor();
    await drive(workbench);
  } catch (error) {
    await workbench.picture("failure");
    throw error;
  } finally {
    await browser.close();
    // The extension host outlives the browser.
    process.kill(-server.pid, "SIGKILL");
  }
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      const found = /listening on (http:\S+)/.exec(line);
      if (found) resolve(found[1]);
    });
    server.on("exit", () => reject(new Error("code-server has ended")));
  });
}

class Workbench {
  constructor(page, pictures, processGroup) {
    const preview = page.locator(".bulk-edit-panel");
    Object.assign(this, { page, pictures, processGroup, preview, keyboard: page.keyboard });
  }

  /** Only this editor's own server gets it. */
  signalServer(signal) {
    execFileSync("pkill", [`-${signal}`, "-g", String(this.processGroup), "-x", "resect"]);
  }

  async picture(name) {
    await this.page.screenshot({ path: `${this.pictures}/vscode-${name}.png` });
  }

  /** A key that is pressed while an extension starts can be lost, so `attempt` is repeated. */
  async until(what, attempt) {
    for (const deadline = Date.now() + PATIENCE; !(await attempt()); await pause(300)) {
      if (Date.now() > deadline) throw new Error(`waited in vain for ${what}`);
    }
  }

  async quickly(text, row) {
    await this.keyboard.press("Control+P");
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: row }).waitFor();
    await this.keyboard.press("Enter");
  }

  command(title) {
    return this.quickly(`>${title}`, title);
  }

  /** Lines and columns count from 1. */
  async goTo(file, line, column, selected = 0) {
    await this.quickly(`src/${file}:${line}:${column}`, file);
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
    await this.page.locator(".statusbar", { hasText: `Ln ${line}, Col ${column}` }).waitFor();
    for (let count = 0; count < selected; count++) await this.keyboard.press("Shift+ArrowRight");
  }

  async pointAt(title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: new RegExp(title) });
    let timeout = 1000;
    await this.until(title, async () => {
      if (await this.page.locator(".action-widget").first().isVisible()) await this.keyboard.press("Escape");
      await this.keyboard.press("Control+Shift+R");
      return row.waitFor({ timeout: (timeout += 2000) }).then(() => true, () => false);
    });
    while (!(await row.getAttribute("class")).includes("focused")) await this.keyboard.press("ArrowDown");
  }

  async refactor(title) {
    await this.pointAt(title);
    await this.picture("menu");
    await this.keyboard.press("Enter");
  }

  async answer(prompt, text) {
    await this.page.locator(".quick-input-widget:visible", { hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.keyboard.press("Enter");
  }

  async rename(name) {
    await this.keyboard.press("F2");
    await this.page.locator(".rename-box input:visible").fill(name);
    await this.keyboard.press("Enter");
  }

  async told(pattern) {
    const toast = this.page.locator(".notification-list-item", { hasText: pattern });
    await toast.waitFor();
    return toast;
  }

  previewRow(text) {
    return this.preview.locator(".monaco-list-row", { hasText: text }).locator("input");
  }

  async apply() {
    await this.preview.getByRole("button", { name: "Apply" }).click();
    await this.preview.waitFor({ state: "hidden" });
  }

  /** The buffer, by way of saving it. */
  async expect(file, part) {
    await this.until(`${part} in ${file}`, async () => {
      await this.command("File: Save All Files");
      await pause(300);
      try {
        return readFileSync(`src/${file}`, "utf8").includes(part);
      } catch {
        return false;
      }
    });
  }
}
