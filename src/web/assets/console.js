// The console's form and buttons.
//
// Invariant: Apply is on only while the form and the choices are those of the result on screen, and a result is on screen
// only while its repository is chosen.

import { counted, element, fill, find, selectTab, setStatus } from "./page.js";
import { clearResult, showAnswer, showEdits, showPlan, showSites, showWarnings } from "./result.js";
import { Refused, call, follow, standingAtRest, standingOf } from "./server.js";

/** @typedef {import("./answer").Answer} Answer */
/** @typedef {import("./answer").Standing} Standing */
/** @typedef {ReturnType<typeof readForm>} Form */

/**
 * @typedef {object} Result
 * @property {Form} form As it was sent.
 * @property {Answer} answer
 * @property {import("./result.js").Choices} choices
 * @property {boolean} hasOwnChoices Whether the user has decided sites, for this result or for one that led to it.
 * @property {"open" | "unknown" | "spent"} state It is unknown if Apply has got no reply.
 */

const repository = find("repository", HTMLSelectElement);
const goal = find("goal", HTMLTextAreaElement);
const uncertain = find("uncertain", HTMLSelectElement);
const verify = find("verify", HTMLInputElement);
const button = (/** @type {string} */ id) => find(id, HTMLButtonElement);

/** @type {Result | null} */
let shown = null;
/** The chosen repository's last change, which Undo takes back. @type {Standing["written"]} */
let written = null;
/** @type {AbortController | null} */
let run = null;
let isWriting = false;

function readForm() {
  return { repo_path: repository.value, goal: goal.value.trim(), uncertain: uncertain.value, verify: verify.checked };
}

/** @param {Form} form */
function asksTheSame(form) {
  return form.repo_path === repository.value && form.goal === goal.value.trim() && form.uncertain === uncertain.value;
}

/** @param {import("./answer").Site} site */
function isEdited({ decision }) {
  return decision && decision !== "left";
}

/** @param {Answer} answer */
function sitesOf({ uncertain, observed }) {
  return [...uncertain, ...observed];
}

/** Brings the controls in line with the form and the result. */
function refresh() {
  const isBusy = run !== null || isWriting;
  const sites = shown ? sitesOf(shown.answer) : [];
  const isOpen = shown?.state === "open";
  const fitsForm = !!shown && asksTheSame(shown.form) && shown.form.verify === verify.checked;
  const fitsChoices = sites.every((site) => shown?.choices.get(site) === isEdited(site));
  repository.disabled = button("preview").disabled = button("undo").disabled = isBusy;
  button("cancel").disabled = !run;
  button("apply").disabled = isBusy || !isOpen || !shown?.answer.preview || !fitsForm || !fitsChoices;
  button("anyway").hidden = isBusy || !isOpen || !fitsForm || !shown?.answer.refusal?.acceptable || !shown.answer.plan;
  button("check").hidden = shown?.state !== "unknown";
  button("decide").disabled = fitsChoices || shown?.choices.size !== sites.length;
  find("questions", HTMLFieldSetElement).disabled = isBusy || !isOpen || !shown || !asksTheSame(shown.form);
  find("outdated", HTMLElement).hidden = !isOpen || (fitsForm && (fitsChoices || !!shown?.answer.refusal));
  find("written", HTMLElement).hidden = !written;
  fill("last", written ? [`Applied: ${written.goal} (${counted(written.files, "file")})`] : []);
  fill("chosen", [repository.value]);
}

/**
 * The result's plan with the choices in it, so that no model is asked again.
 * @param {Result} result
 */
function decidedPlan({ answer, choices }) {
  const plan = structuredClone(answer.plan);
  for (const [{ step: id, site }, edits] of choices) {
    const step = plan?.instructions.find((candidate) => candidate.id === id);
    if (!step) continue;
    const others = (/** @type {string[]} */ list = []) => list.filter((other) => other !== site);
    step.include_sites = [...others(step.include_sites), ...(edits ? [site] : [])];
    step.exclude_sites = [...others(step.exclude_sites), ...(edits ? [] : [site])];
  }
  return plan;
}

/** Previews the refused plan again, with the refusal accepted. */
function previewAnyway() {
  const { plan, refusal } = shown?.answer ?? {};
  const step = plan?.instructions.find(({ id }) => id === refusal?.step);
  if (shown && step && refusal) [step.accept, shown.hasOwnChoices] = [[...(step.accept ?? []), refusal.code], true];
  return preview();
}

/**
 * @param {string} text
 * @param {string} [className]
 */
function log(text, className = "") {
  find("events", HTMLElement).append(element("li", className, [text]));
}

const listeners = {
  progress: (/** @type {string} */ doing) => log(`${doing}…`),
  plan(/** @type {import("./answer").Plan} */ plan) {
    log(`Plan: ${plan.instructions.map((step) => step.action).join(", ")}`);
    showPlan(plan);
  },
  edits(/** @type {Answer} */ answer) {
    log(`Edits in ${counted(answer.changes.length, "file")}`);
    showEdits(answer);
  },
  gate: (/** @type {import("./answer").Gate} */ gate) => log(`${gate.name}: ${gate.status}`, gate.status),
};

async function preview() {
  const form = readForm();
  const { goal: text, ...options } = form;
  const isPlan = text.startsWith("{");
  const plan = shown?.state === "open" && shown.hasOwnChoices && asksTheSame(shown.form) ? decidedPlan(shown) : null;
  const done = (/** @type {Answer} */ answer) => {
    const decided = sitesOf(answer).filter((site) => site.decision);
    const choices = new Map(decided.map((site) => [site, !!isEdited(site)]));
    const result = (shown = { form, answer, choices, hasOwnChoices: !!plan, state: "open" });
    showAnswer(answer, isPlan);
    showSites(answer, choices, () => {
      result.hasOwnChoices = true;
      refresh();
    });
  };
  forgetResult("Working…");
  fill("subject", [form.repo_path]);
  const { signal } = (run = new AbortController());
  refresh();
  try {
    const request = { ...options, ...(plan ? { plan } : { [isPlan ? "plan" : "intent"]: text }) };
    await follow(await call("refactor/events", request, signal), { ...listeners, done });
  } catch (error) {
    if (error instanceof Refused) done(error.answer);
    else if (!signal.aborted) throw error;
  } finally {
    run = null;
  }
}

/** @param {Result} result */
async function apply(result) {
  const request = { repo_path: result.form.repo_path, preview: result.answer.preview };
  let failure;
  try {
    showWarnings(await (await call("apply", request)).json());
    return await noteWritten(result);
  } catch (error) {
    failure = error;
  }
  await findOut(result, failure instanceof Refused ? failure : undefined);
}

/**
 * Asks what has come of Apply. Even a refusal may be the reply to a request that the browser has repeated.
 * @param {Result} result
 * @param {Refused} [refusal]
 */
async function findOut(result, refusal) {
  const standing = await standingAtRest(result.form.repo_path).catch(() => null);
  if (standing?.written?.preview === result.answer.preview) return noteWritten(result);
  result.state = standing?.preview === result.answer.preview ? "open" : standing || refusal ? "spent" : "unknown";
  if (refusal) setStatus(`Apply has failed: ${refusal.message}`, "failed");
  else if (result.state === "open") setStatus("Apply has not reached the server, so nothing was written. Try again.", "UNPROVEN");
  else if (standing) setStatus("The reply was lost, and the server has no record of this change. Preview again.", "UNPROVEN");
  else setStatus("No reply came, so it is not known whether the files were changed. Check again, or look at them.", "UNPROVEN");
}

/** @param {Result} result */
async function noteWritten(result) {
  result.state = "spent";
  setStatus(`Changed ${counted(result.answer.changes.length, "file")} in ${result.form.repo_path}.`, "passed");
  await loadWritten();
}

async function undo() {
  const repo_path = repository.value;
  try {
    /** @type {Answer} */
    const answer = await (await call("undo", { repo_path, preview: written?.preview })).json();
    forgetResult(`Took back the change to ${counted(answer.changes.length, "file")} in ${repo_path}.`);
    showWarnings(answer);
  } finally {
    await loadWritten();
  }
}

async function loadWritten() {
  const asked = repository.value;
  const standing = await standingOf(asked).catch(() => null);
  if (standing && asked === repository.value) written = standing.written;
}

/** @param {string} status */
function forgetResult(status) {
  shown = null;
  clearResult();
  setStatus(status);
}

async function enterRepository() {
  written = null;
  forgetResult("Nothing is written until you press Apply.");
  refresh();
  await loadWritten();
}

async function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
  /** @type {Partial<Form>} */
  const kept = JSON.parse(sessionStorage.getItem("form") ?? "{}");
  [goal.value, uncertain.value, verify.checked] = [kept.goal ?? goal.value, kept.uncertain ?? uncertain.value, kept.verify ?? verify.checked];
  // With another token it is another server, whose previews have the same numbers.
  run?.abort();
  written = null;
  forgetResult("Connecting…");
  refresh();
  /** @type {{repositories: string[]}} */
  const { repositories } = await (await call("repositories")).json();
  // The name comes first, since a narrow list cuts off the end.
  const label = (/** @type {string} */ path) => `${path.split(/[/\\]/).pop()} · ${path}`;
  repository.replaceChildren(...repositories.map((path) => new Option(label(path), path, false, path === kept.repo_path)));
  await enterRepository();
}

/** @param {Promise<unknown>} work */
function reported(work) {
  work.catch((error) => setStatus(error.message, "failed")).finally(refresh);
}

/**
 * The form is locked meanwhile.
 * @param {() => Promise<unknown> | null} work
 */
function writing(work) {
  isWriting = true;
  refresh();
  reported(Promise.resolve(work()).finally(() => (isWriting = false)));
}

const request = find("request", HTMLFormElement);
request.addEventListener("submit", (event) => {
  event.preventDefault();
  reported(preview());
});
request.addEventListener("input", () => {
  sessionStorage.setItem("form", JSON.stringify(readForm()));
  refresh();
});
repository.addEventListener("change", () => reported(enterRepository()));
button("decide").addEventListener("click", () => reported(preview()));
button("anyway").addEventListener("click", () => reported(previewAnyway()));
button("apply").addEventListener("click", () => writing(() => shown && apply(shown)));
button("check").addEventListener("click", () => writing(() => shown && findOut(shown)));
button("undo").addEventListener("click", () => writing(undo));
button("cancel").addEventListener("click", () => reported(call("cancel", { repo_path: repository.value })));
for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => selectTab(tab.getAttribute("aria-controls") ?? ""));
}
addEventListener("hashchange", () => reported(start()));
reported(start());
