// Flows in the Python files of the project, in the order in which they run.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const git = (...words) => execFileSync("git", words);
const read = (path) => readFileSync(path, "utf8");

export const flows = {
  async moveWithNoFileOpen(code) {
    await code.until("the server", () => code.servers().length > 0);
    await code.renameFile("plain", "tax.py", "vat.py");
    await code.expect("plain/till.py", "from plain.vat import RATE");
  },

  async moveBesideAComputedImport(code) {
    await code.goTo("shop/fees.py", 1, 1);
    await code.until("the server", () => code.servers().length > 0);
    await code.renameFile("shop", "fees.py", "dues.py");
    const toast = await code.told(/imports follow, but for 1 uncertain site/);
    await toast.getByText("shop/plugins.py:7:12").click();
    await code.isAt("plugins.py", 7);
    await code.picture("move-uncertain");
    await code.expect("shop/plugins.py", "from shop.dues import FEE");
  },

  async sitesComeFirst(code) {
    await code.goTo("shop/bills.py", 2, 10);
    await code.rename("settle");
    const row = code.site("shop/desk.py:5:32");
    assert.match(await row.innerText(), /item\.pay\(\)[^]*\w+ \w+/);
    await code.isAt("desk.py", 5);
    await code.picture("sites");
    assert.deepEqual([await code.applyButton.count(), await code.page.locator(".bulk-edit-panel").count()], [0, 0]);
    await code.keyboard.press("Enter");
    await code.told("1 uncertain site stays as it is");
    await code.page.getByRole("button", { name: /^Decide the Uncertain Sites/ }).click();
    await row.click();
    await code.keyboard.press("Enter");
    await code.previewed("item.settle()");
    await code.page.getByRole("button", { name: /^Discard the Preview/ }).click();
    await code.applyButton.waitFor({ state: "hidden" });
    assert(!read("shop/bills.py").includes("settle"));
  },

  async theVerdictIsForWhatIsApplied(code) {
    const status = code.page.locator(".statusbar-item", { hasText: "resect: will verify" });
    await code.command("resect: Verify the Next Refactoring");
    await status.waitFor();
    await code.goTo("shop/bills.py", 2, 10);
    await code.rename("class");
    await code.told("reserved word");

    await code.goTo("shop/bills.py", 2, 10);
    await code.rename("settle");
    await code.site("shop/desk.py:5:32").waitFor();
    await code.keyboard.press("Enter");
    await code.told("UNSAFE, so nothing was changed");
    await code.picture("unsafe");
    await code.tidy();

    await code.goTo("shop/bills.py", 2, 10);
    await code.rename("settle");
    await code.site("shop/desk.py:5:32").click();
    await code.keyboard.press("Enter");
    await code.told("resect: SAFE");
    await code.previewed("item.settle()");
    await code.page.getByText("resect: Verifying").waitFor({ state: "hidden" });
    await code.page.locator(".tab.active .monaco-icon-label:not(.italic)").waitFor();
    await code.picture("preview");
    assert(await status.isVisible());

    // Typing elsewhere costs neither the plan nor its verdict.
    await code.goTo("plain/notes.py", 1, 1);
    await code.keyboard.type("box_");
    await code.page.locator(".statusbar-item", { hasText: "a preview is waiting" }).last().click();
    await code.apply();
    await code.expect("shop/desk.py", "Bill().settle() + item.settle()");
    await status.waitFor({ state: "hidden" });
  },

  async aSiteWithNoEdit(code) {
    await code.goTo("plain/pen.py", 2, 10);
    await code.rename("stroke");
    const row = code.site("plain/pen.py:6:");
    await row.click();
    assert.match(await row.innerText(), /To be changed by hand/);
    await code.keyboard.press("Enter");
    await code.apply();
    await code.told(/now change plain.pen.py:6:\d+ by hand/);
    await code.isAt("pen.py", 6);
    await code.picture("by-hand");
    await code.expect("plain/pen.py", "self.stroke()");
  },

  async refusalsInTheEditorsTerms(code) {
    await code.goTo("plain/sums.py", 2, 12, 9);
    await code.refactor("Extract variable.* from `sum\\(items\\)`");
    await code.asked("Name of the new variable").fill("1x");
    await code.page.locator(".quick-input-message", { hasText: "the variable name must be an identifier" }).waitFor();
    await code.picture("name");
    await code.keyboard.press("Escape");

    await code.goTo("plain/sums.py", 1, 6);
    await code.rename("print");
    await (await code.told(/resect: .*print/)).getByText("plain/report.py:3:15").click();
    await code.isAt("report.py", 3);
    await code.page.locator(".statusbar", { hasText: "(5 selected)" }).waitFor();
    await code.goTo("plain/report.py", 3, 1);
    for (let count = 0; count < 6; count++) await code.keyboard.press("ArrowRight");
    await code.keyboard.press("F2");
    await code.told("`upper` belongs to a library");
    await code.picture("refusal");
  },

  async aFileThatIsStashedAway(code) {
    await code.command("File: Save All Files");
    git("add", "--all");
    git("commit", "--allow-empty", "--message", "So far");
    await code.goTo("plain/sums.py", 1, 6);
    await code.refactor("Move `add_up`");
    const rows = code.page.locator(".quick-input-list .monaco-list-row:visible");
    await code.asked("Move add_up to").fill("notes.py");
    await code.until("the file that exists to be first", async () => /^plain.notes.py/.test((await rows.and(code.page.locator(".focused")).allInnerTexts())[0]));
    await code.asked("Move add_up to").fill("totals");
    await rows.filter({ hasText: "plain/totals.py" }).waitFor();
    await code.picture("picker");
    await code.keyboard.press("Enter");
    await code.previewed("from plain.totals import");
    await code.picture("move");
    await code.apply();
    // It is never there and empty, whenever the user saves.
    await code.until("the new file", () => existsSync("plain/totals.py"));
    assert.match(read("plain/totals.py"), /def add_up/);
    await code.expect("plain/report.py", "from plain.totals import add_up");

    await code.goTo("plain/totals.py", 1, 1);
    await code.goTo("plain/sums.py", 1, 1);
    git("stash", "--include-untracked");
    await code.page.locator(".view-line", { hasText: "add_up" }).first().waitFor();
    await code.goTo("plain/sums.py", 1, 6);
    await code.refactor("Move `add_up`");
    await code.answer("Move add_up to", "plain/totals.py");
    await code.apply();
    // The editor makes new files last, so an importer can be saved before that.
    await code.until("the file made anew", () => existsSync("plain/totals.py"));
    await code.expect("plain/report.py", "from plain.totals import add_up");
    assert.equal(read("plain/totals.py").match(/def add_up/g).length, 1);
  },
};
