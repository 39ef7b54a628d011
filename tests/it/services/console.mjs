// Run by web.rs, in its project. Usage: console.mjs URL PICTURES

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { launchChromium, PATIENCE } from "../../../editors/vscode/test/chromium.mjs";

const [url, pictures] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1150, height: 680 } });
const faults = [];
page.setDefaultTimeout(PATIENCE);
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));

const press = (name, role = "button") => page.getByRole(role, { name }).click();
const told = (text) => page.getByRole("status").filter({ hasText: text }).waitFor();
const picture = (name) => page.screenshot({ path: `${pictures}/console-${name}.png` });
const panel = () => page.getByRole("tabpanel").innerText();
const apply = page.getByRole("button", { name: "Apply" });

async function preview(goal, outcome) {
  await page.getByLabel("Intent").fill(goal);
  await press("Preview");
  await told(outcome);
}

try {
  await page.goto(url.split("#")[0]);
  await told("token is missing");
  await page.goto(url);
  await page.locator("option", { hasText: "/other" }).waitFor({ state: "attached" });
  assert.ok(!page.url().includes("token"));

  await preview("make it nicer", "<img src=x");
  await preview("take your time", "Working");
  await page.getByText("asking").waitFor();
  await page.waitForTimeout(1000);
  await press("Cancel");
  await told("cancelled");
  await preview("{", "not valid JSON");
  await preview("rename total to untested", "Refused");
  await picture("refusal");
  assert.ok(await apply.isDisabled());

  const step = { id: "a", action: "rename_symbol", target_file: "shop/cart.py", old_name: "untested.text", new_name: "words" };
  await preview(JSON.stringify({ instructions: [step] }), "UNPROVEN");
  assert.match(await panel(), /\+ {4}return words.upper\(\) {2}# <img/);
  await press("Verdict", "tab");
  assert.match(await panel(), /Lines that no test runs[^]*shop\/cart.py:9/);
  await page.emulateMedia({ colorScheme: "dark" });
  await picture("verdict");

  await preview("say what the total is for", /^SAFE/);
  assert.match(await page.getByRole("list").innerText(), /Plan: rename_symbol[^]*Edits in 2 files[^]*tests: passed/);
  await picture("diff-dark");
  await page.emulateMedia({ colorScheme: "light" });
  await picture("diff");
  await press("Structure", "tab");
  assert.match(await panel(), /renamed\s+shop\/cart.py: total -> shop\/cart.py: amount_due/);
  await picture("structure");
  await press("Plan", "tab");
  assert.match(await panel(), /"summary": "<img/);

  assert.match(readFileSync("shop/cart.py", "utf8"), /def total/);
  await apply.click();
  await told("Changed 2 files");
  assert.deepEqual([await page.title(), await page.locator("img").count(), faults], ["resect", 0, []]);
} catch (error) {
  await picture("failure");
  throw error;
} finally {
  await browser.close();
}
