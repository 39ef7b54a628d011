// Shows an answer: the verdict with its warnings, the edits, and the uncertain sites with their controls.

import { counted, element, fill, find, selectTab, setStatus, table } from "./page.js";

/** @typedef {import("./answer").Answer} Answer */
/** @typedef {import("./answer").Site} Site */
/** Whether each site is to be edited. @typedef {Map<Site, boolean>} Choices */

const DECISIONS = { included: "Edited", by_hand: "No edit is possible: change it by hand", left: "Left as it is" };

export function clearResult() {
  for (const id of ["subject", "events", "warnings", "sites", "diff", "structure", "verdict", "plan"]) fill(id, []);
  find("questions", HTMLElement).hidden = true;
}

/** @param {unknown} plan */
export function showPlan(plan) {
  fill("plan", plan ? [element("pre", "", [JSON.stringify(plan, null, 2)])] : []);
}

/** @param {Answer} answer */
export function showEdits({ diff, files = [], review }) {
  fill("diff", [diffElement(diff)]);
  const symbols = Object.entries(review?.symbols ?? {}).flatMap(([fate, all]) => all.map((symbol) => [fate, symbol]));
  const nodes = files.map(({ status, origin, path, changed_nodes }) => [status, origin ? `${origin} → ${path}` : path, changed_nodes.join(", ")]);
  fill("structure", [...table("Symbols", symbols), ...table("Files, and the nodes that change", nodes)]);
}

/** @param {Answer} answer */
export function showWarnings({ warnings, verification }) {
  const all = new Set([...warnings, ...(verification?.warnings ?? [])]);
  fill("warnings", [...all].map((warning) => element("p", "", [`Warning: ${warning}`])));
}

/**
 * @param {Answer} answer
 * @param {boolean} isOwnPlan Whether the user has written the plan, and so knows its fields.
 */
export function showAnswer(answer, isOwnPlan) {
  const { refusal, verification, changes, explanation } = answer;
  showEdits(answer);
  showVerdict(answer);
  showWarnings(answer);
  showPlan(answer.plan);
  if (refusal?.code === "uncertain_sites") {
    setStatus(`Stopped${atStep(answer, refusal.step)}: ${explanation?.message}`, "UNPROVEN");
  } else if (refusal) {
    const heading = refusal.code === "invalid_plan" ? "Invalid plan" : "Refused";
    const message = (!isOwnPlan && explanation?.message) || refusal.message;
    setStatus(`${heading}${atStep(answer, refusal.step)}: ${message}`, "failed");
  } else if (verification) {
    setStatus(`${verification.verdict}${atStep(answer, verification.culprit?.step)}: ${verification.reason}`, verification.verdict);
  } else {
    setStatus(changes.length ? "Not verified: the project's checks were not run." : "Nothing to change.");
  }
  selectTab(answer.status === "applied" ? "diff" : "verdict");
}

/**
 * In their groups, and last what the tests have decided. The controls write into `choices`.
 * @param {Answer} answer
 * @param {Choices} choices
 * @param {() => void} onChoice
 */
export function showSites({ uncertain, groups, observed }, choices, onChoice) {
  /** @type {(() => void)[]} */
  const updates = [];
  const controls = (/** @type {Site[]} */ some, /** @type {string} */ suffix) =>
    [true, false].map((isEdited) => {
      const button = element("button", "", [`${isEdited ? "Edit" : "Leave"}${suffix}`]);
      updates.push(() => (button.ariaPressed = String(some.every((site) => choices.get(site) === isEdited))));
      button.addEventListener("click", () => {
        for (const site of some) choices.set(site, isEdited);
        for (const update of updates) update();
        onChoice();
      });
      return button;
    });
  const row = (/** @type {Site} */ site) => {
    const about = site.decision ? `${site.site} · ${DECISIONS[site.decision]}` : site.site;
    return element("div", "site", [element("div", "", [element("code", "", [site.text]), element("small", "", [about])]), ...controls([site], "")]);
  };
  const section = (/** @type {Site[]} */ own, /** @type {string} */ about) => {
    if (own.length === 0) return [];
    const heading = element("div", "", [`${counted(own.length, "site")}${about}`]);
    return [element("div", "group", [heading, ...(own.length > 1 ? controls(own, " all") : [])]), ...own.map(row)];
  };
  const asked = groups.flatMap(({ id, step, reason, receiver, likely }) => {
    const own = uncertain.filter((site) => site.group === id && site.step === step);
    return section(own, `${receiver ? ` on \`${receiver}\`` : ""}: ${reason}. Likely: ${likely === "include" ? "edit" : "leave"}.`);
  });
  const seen = (/** @type {boolean} */ isLeft) => observed.filter((site) => (site.decision === "left") === isLeft);
  fill("sites", [
    ...asked,
    ...section(seen(false), " reached only this symbol in the tests. That is no proof."),
    ...section(seen(true), " reached only others in the tests. That is no proof."),
  ]);
  for (const update of updates) update();
  find("questions", HTMLElement).hidden = uncertain.length + observed.length === 0;
}

/**
 * @param {Answer} answer
 * @param {string | null} [id]
 */
function atStep({ steps = {} }, id) {
  if (!id) return "";
  if (!Object.hasOwn(steps, id)) return ` at step ${id}`;
  return Object.keys(steps).length > 1 ? ` at step ${id} (${steps[id]})` : ` at “${steps[id]}”`;
}

/** @param {Answer} answer */
function showVerdict({ refusal, explanation, verification, inferred }) {
  const locations = refusal?.code === "uncertain_sites" ? [] : (refusal?.locations ?? []);
  const places = locations.map(({ path, line, label }, index) => [`${path}:${line}`, [explanation?.lines[index], label].filter(Boolean).join("\n")]);
  const gates = (verification?.gates ?? []).map(({ status, name, detail }) => [element("span", status, [status]), name, detail]);
  const culprit = verification?.culprit;
  fill("verdict", [
    ...table("Places", places),
    ...(culprit ? [element("h2", "", ["The step after which a check fails"]), diffElement(culprit.diff)] : []),
    ...table("Gates", gates),
    ...table("Lines that no test runs", (verification?.missing_tests ?? []).map(({ path, line, hint }) => [`${path}:${line}`, hint])),
    ...table("Behaviour differences", (verification?.differences ?? []).map(({ path, input, before, after }) => [path, `${input}\nbefore: ${before}\nafter:  ${after}`])),
    ...table("Sites edited by inference", inferred.map(({ site, text, reason }) => [site, `${text}\n${reason}`])),
  ]);
}

/** @param {string} diff */
function diffElement(diff) {
  const lines = diff.split(/\r?\n/).filter((line) => line !== "");
  return element("pre", "", lines.map((line) => element("span", lineClass(line), [line])));
}

/** @param {string} line */
function lineClass(line) {
  if (/^(--- (a\/|"|\/dev\/null)|\+\+\+ (b\/|"|\/dev\/null)|[a-z])/.test(line)) return "file";
  return { "+": "added", "-": "removed", "@": "hunk" }[line.charAt(0)] ?? "";
}
