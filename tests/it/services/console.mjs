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

const press = (name, role = "button") => page.getByRole(role, { name, exact: true }).click();
const told = (text) => page.getByRole("status").filter({ hasText: text }).waitFor();
const picture = (name) => page.screenshot({ path: `${pictures}/console-${name}.png` });
const panel = () => page.getByRole("tabpanel").innerText();
const apply = page.getByRole("button", { name: "Apply" });

async function preview(goal, outcome) {
  await page.getByLabel("Intent").fill(goal);
  await press("Preview");
  await told(outcome);
}

const read = (path) => readFileSync(path, "utf8");
const plan = (...steps) => JSON.stringify({ instructions: steps });
const renaming = (id, old_name, new_name) => ({ id, action: "rename_symbol", target_file: "shop/cart.py", old_name, new_name });
const [repository, checks] = [page.getByLabel("Repository"), page.getByLabel("Run the project's checks")];
const [root, other] = [process.cwd(), `${process.cwd()}/other`];
const bills = "other/a_folder_with_a_long_name/and_another_below_it/and_a_third_one_for_good_measure/bills.py";
const site = (text) => page.locator(".site", { hasText: text });

const flows = {
  async previewAndApply() {
    await preview("make it nicer", "<img src=x");
    await preview("take your time", "Working");
    await page.getByText("asking").waitFor();
    await page.waitForTimeout(1000);
    await press("Cancel");
    await told("cancelled");

    await checks.check();
    await preview(plan(renaming("a", "untested.text", "words")), "UNPROVEN");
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

    assert.match(read("shop/cart.py"), /def total/);
    await apply.click();
    await told("Changed 2 files");
    assert.deepEqual([await page.title(), await page.locator("img").count()], ["resect", 0]);
  },

  async aModelDecidesNoSiteAndWarningsStandBesideTheVerdict() {
    await preview("name the drawing better", "choose Edit or Leave");
    await site("getattr").getByRole("button", { name: "Edit" }).click();
    await press("Preview with these choices");
    await site("change it by hand").waitFor();
    await page.getByLabel("Warnings").getByText("change it by hand").waitFor();
    await picture("by-hand");
  },

  async sitesAreDecidedOneByOneOrInGroups() {
    await repository.selectOption(other);
    await preview("rename Bill.pay to settle", "2 sites");
    await picture("sites");
    await press("Edit all");
    await site("").last().getByRole("button", { name: "Leave" }).click();
    assert.ok(await apply.isDisabled());
    await press("Preview with these choices");
    await told("Not verified");
    assert.match((await site("").allInnerTexts()).join(), /Edited[^]*Left as it is/);
    await press("Leave all");
    assert.ok(await apply.isDisabled());
    await site("").first().getByRole("button", { name: "Edit" }).click();
    await apply.click();
    await told(`Changed 1 file in ${other}`);
    assert.match(read(bills), /item.settle\(\), item.pay\n/);
  },

  async applyIsOnlyForWhatTheFormSays() {
    await repository.selectOption(other);
    await preview("rename Loan to Debt", "Not verified");
    await page.getByLabel("Intent").fill("rename Loan to Credit");
    assert.ok(await apply.isDisabled());
    await picture("outdated");
    await page.getByLabel("Intent").fill("rename Loan to Debt");
    assert.ok(await apply.isEnabled());
    await checks.check();
    assert.ok(await apply.isDisabled());
    await checks.uncheck();
    await page.goto(url);
    await told("Nothing is written");
    assert.deepEqual([await apply.isDisabled(), await repository.inputValue()], [true, other]);

    await preview("rename Loan to Debt", "Not verified");
    assert.ok((await page.locator("main").innerText()).includes(other));
    await repository.selectOption(root);
    assert.doesNotMatch(await page.locator("main").innerText(), /Not verified|Debt/);
  },

  async aRefusalAndAFailureNameTheirStep() {
    await preview(plan(renaming("first", "untested", "shout"), renaming("second", "discount", "prices")), /Refused at step second \(Rename discount/);
    assert.match(await panel(), /def \w+\(prices/);
    await picture("refusal");
    assert.ok(await apply.isDisabled());
    await preview("inline untested", "say “remove”");

    await checks.check();
    const swap = { id: "swap", action: "replace_call", target_file: "shop/cart.py", old_call: "sum", new_call: "max" };
    await preview(plan(renaming("first", "untested", "shout"), swap), /UNSAFE at step swap \(Call max/);
    await picture("unsafe");
  },

  async whatLooksLikeAPlanIsOne() {
    const valid = plan(renaming("a", "untested", "shout"));
    for (const text of ["{", `[${valid}]`, `\`\`\`json\n${valid}\n\`\`\``, `Please run ${valid}`]) await preview(text, "Invalid plan");
  },

  async longPathsAreReadable() {
    await page.setViewportSize({ width: 900, height: 680 });
    await repository.selectOption(other);
    for (const [goal, outcome] of [["rename Bill to Loan", "Refused"], ["rename Loan.pay to repay", /site|verified/], ["rename Loan to Debt", "Not verified"]]) {
      await preview(goal, outcome);
      await picture(`narrow-${outcome === "Refused" ? "refusal" : goal.split(" ").pop()}`);
      const cut = await page.locator("html, main, main *").evaluateAll((all) => all.filter((box) => box.clientWidth > 0 && box.scrollWidth > box.clientWidth + 1).length);
      assert.equal(cut, 0, goal);
    }
  },

  async aLostReplyIsToldFromAFailure() {
    await preview("rename untested to shout", "Not verified");
    await page.route("**/api/apply", (route) => route.abort(), { times: 1 });
    await apply.click();
    await told("nothing was written");

    await page.route("**/api/apply", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.route("**/api/status", (route) => route.abort(), { times: 1 });
    await apply.click();
    await told("not known whether");
    await picture("lost");
    await press("Check again");
    await told("Changed 1 file");
  },

  async aReloadKeepsTheFormAndUndo() {
    const before = read(bills);
    await repository.selectOption(other);
    await preview("rename Loan to Debt", "Not verified");
    await apply.click();
    await told("Changed 1 file");
    await page.reload();
    await page.locator("option", { hasText: "/other" }).waitFor({ state: "attached" });
    const form = [await repository.inputValue(), await page.getByLabel("Intent").inputValue(), await checks.isChecked()];
    assert.deepEqual(form, [other, "rename Loan to Debt", false]);
    await page.getByText("Applied: Rename Loan to Debt").waitFor();
    await picture("undo");
    await press("Undo");
    await told("Took back");
    assert.equal(read(bills), before);
  },
};

try {
  await page.goto(url.split("#")[0]);
  await told("token is missing");
  await page.goto(url);
  await page.locator("option", { hasText: "/other" }).waitFor({ state: "attached" });
  assert.ok(!page.url().includes("token"));

  for (const [name, flow] of Object.entries(flows)) {
    await repository.selectOption(root);
    await checks.uncheck();
    await flow().catch(async (error) => {
      await picture(`failure-${name}`);
      faults.push(`${name}: ${error.stack}`);
    });
  }
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
