// Starts code-server on the working folder with the packaged extension, and drives it in a user's terms.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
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
  writeFileSync(`${home}/data/User/keybindings.json`, JSON.stringify([{ key: "f9", command: "workbench.action.files.saveFiles" }]));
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
    const applyButton = page.getByRole("button", { name: /^Apply/ });
    Object.assign(this, { page, pictures, processGroup, applyButton, keyboard: page.keyboard });
  }

  /** The process ids of this editor's own. */
  servers() {
    const found = spawnSync("pgrep", ["-g", String(this.processGroup), "-x", "resect"], { encoding: "utf8" });
    return found.stdout.split("\n").filter(Boolean).map(Number);
  }

  signalServer(signal) {
    for (const id of this.servers()) process.kill(id, `SIG${signal}`);
  }

  async restartBy(cause) {
    await this.until("the server", () => this.servers().length > 0);
    const earlier = this.servers();
    await cause();
    await this.until("another server", () => this.servers().some((id) => !earlier.includes(id)));
  }

  async tidy() {
    await this.keyboard.press("Escape");
    await this.command("Notifications: Clear All Notifications");
  }

  async picture(name) {
    await this.page.screenshot({ path: `${this.pictures}/vscode-${name}.png`, animations: "disabled" });
  }

  /** A key that is pressed while an extension starts can be lost, so `attempt` is repeated. */
  async until(what, attempt) {
    for (const deadline = Date.now() + PATIENCE; !(await attempt()); await pause(100)) {
      if (Date.now() > deadline) throw new Error(`waited in vain for ${what}`);
    }
  }

  /** An editor that opens meanwhile takes the focus, which closes the list. */
  async quickly(text, row) {
    const focused = this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: row });
    let timeout = 0;
    await this.until(row, async () => {
      timeout += 2000;
      await this.keyboard.press("Control+P");
      const typed = this.page.locator(".quick-input-box input").fill(text, { timeout });
      return typed.then(() => focused.waitFor({ timeout })).then(() => true, () => false);
    });
    await this.keyboard.press("Enter");
  }

  command(title) {
    return this.quickly(`>${title}`, title);
  }

  /** Lines and columns count from 1. */
  async goTo(path, line, column, selected = 0) {
    await this.quickly(`${path}:${line}:${column}`, basename(path));
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.isAt(basename(path), line, column);
    for (let count = 0; count < selected; count++) await this.keyboard.press("Shift+ArrowRight");
  }

  async isAt(file, line, column = "") {
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
    await this.page.locator(".statusbar", { hasText: `Ln ${line}, Col ${column}` }).waitFor();
  }

  /** In the Explorer, without opening it. */
  async renameFile(folder, file, name) {
    const item = (text) => this.page.locator(".explorer-folders-view").getByRole("treeitem", { name: text, exact: true });
    await this.until(file, async () => {
      // The Explorer may be opening the folder by itself, and a click then closes it.
      if ((await item(folder).getAttribute("aria-expanded")) !== "true") await item(folder).click();
      return item(file).waitFor({ timeout: 2000 }).then(() => true, () => false);
    });
    await this.page.locator(".explorer-folders-view .monaco-list").focus();
    while (!(await item(file).getAttribute("class")).includes("focused")) await this.keyboard.press("ArrowDown");
    await this.keyboard.press("F2");
    await this.page.locator(".explorer-item input").fill(name);
    await this.keyboard.press("Enter");
    await this.page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" }).click();
    await item(name).waitFor();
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

  asked(prompt) {
    return this.page.locator(".quick-input-widget:visible", { hasText: prompt }).locator(".quick-input-box input");
  }

  async answer(prompt, text) {
    await this.asked(prompt).fill(text);
    await this.keyboard.press("Enter");
    // It stays until the answer has been checked.
    await this.asked(prompt).waitFor({ state: "hidden" });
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

  /** Its row in the list of uncertain sites. */
  site(label) {
    return this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: label });
  }

  async previewed(code) {
    await this.page.locator(".multiDiffEditor .view-line", { hasText: code }).first().waitFor();
  }

  async apply() {
    await this.applyButton.click();
    await this.applyButton.waitFor({ state: "hidden" });
  }

  /** The buffer, by way of saving it. */
  async expect(path, part) {
    const holds = () => existsSync(path) && readFileSync(path, "utf8").includes(part);
    await this.until(`${part} in ${path}`, async () => {
      if (holds()) return true;
      // Not by the palette: a preview that closes takes the focus from it, and the keys would go into a file.
      await this.keyboard.press("F9");
      await pause(200);
      return holds();
    });
  }
}
