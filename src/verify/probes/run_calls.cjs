// Calls functions as the task says, and writes one JSON line for each: what every call did, or why none was made.

const fs = require("node:fs");
const util = require("node:util");
const vm = require("node:vm");

const guard = require("./io_guard.cjs");
const load = require("./loader.cjs");
const show = require("./show.cjs");

/** @typedef {{ values: string[], call: string }} Input */

/** @type {any} */
let task;
// The new version gets more time, so that a busy machine makes no difference.
const millisecondsForACall = () => (task.is_new ? 5000 : 500);
const MILLISECONDS_FOR_A_FUNCTION = 2000;
const LATE = "no result in time";
// These show that the input was not of a kind that the function takes.
const MISFITS = ["TypeError", "ReferenceError", "RangeError"];

const timed = new vm.Script("work()");
const context = vm.createContext();
let printed = "";
let seed = 0;

/**
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
function limited(work) {
  context.work = work;
  return timed.runInContext(context, { timeout: millisecondsForACall() });
}

/**
 * @param {Promise<unknown>} promise
 * @returns {Promise<unknown>}
 */
function settled(promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, millisecondsForACall(), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * @param {Input} given
 * @param {Record<string, unknown>} names
 * @returns {Promise<string | null>}
 */
async function call(given, names) {
  /** @type {(code: string, values?: unknown[]) => any} */
  const evaluate = (code, values) => Function("v", ...Object.keys(names), `return (${code})`)(values, ...Object.values(names));
  const shown = (/** @type {unknown} */ it) => show(it, task.opaque);
  [printed, seed] = ["", 1];
  /** @type {unknown[] | undefined} */
  let values;
  let before = "";
  let outcome;
  try {
    outcome = limited(() => {
      values = given.values.map((it) => evaluate(it));
      before = shown(values);
      const result = evaluate(given.call, values);
      return util.types.isPromise(result) ? result : shown(result);
    });
    if (util.types.isPromise(outcome)) outcome = `a promise of ${shown(await settled(outcome))}`;
  } catch (/** @type {any} */ error) {
    if (error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return task.is_new ? LATE : null;
    if (!task.is_new && (!values || MISFITS.includes(error?.name))) return null;
    outcome = `${outcome ? "a promise of " : ""}the exception ${shown(error)}`;
  }
  if (values && shown(values) !== before) outcome += `, leaving its arguments as ${shown(values)}`;
  return printed ? `${outcome}, printing ${JSON.stringify(printed)}` : outcome;
}

/**
 * @param {{ names: Record<string, string>, inputs: Input[] }} wanted
 * @param {(file: string, name: string) => Promise<unknown>} lookUp
 */
async function answer(wanted, lookUp) {
  /** @type {Record<string, unknown>} */
  const names = {};
  guard.offence = undefined;
  try {
    for (const [name, file] of Object.entries(wanted.names)) names[name] = await lookUp(file, name);
  } catch (error) {
    const cause = guard.offence ? `it does IO (${guard.offence})` : String(error).split("\n")[0];
    return { unloaded: cause };
  }
  /** @type {(string | null)[]} */
  const outcomes = [];
  const deadline = performance.now() + MILLISECONDS_FOR_A_FUNCTION;
  for (const given of wanted.inputs) {
    const isOver = task.is_new ? outcomes.includes(LATE) : performance.now() > deadline;
    [guard.mode, guard.offence] = ["calling", undefined];
    const outcome = isOver ? null : await call(given, names);
    if (guard.offence && !task.is_new) return { skip: `it does IO (${guard.offence})` };
    outcomes.push(guard.offence ? `IO (${guard.offence})` : (outcome?.toWellFormed() ?? null));
  }
  return { outcomes };
}

/**
 * @param {string} taskFile
 * @param {Record<string, () => Promise<any>>} [loaders] Inside a test runner: what has it import each file.
 */
async function answerAll(taskFile, loaders) {
  task = JSON.parse(fs.readFileSync(taskFile, "utf8"));
  /** @type {(file: string, name: string) => Promise<unknown>} */
  const lookUp = async (file, name) => {
    guard.mode = "off";
    return loaders ? (await loaders[file]()).resectNames[name]() : load(file, name, task.imports);
  };
  /** @param {unknown[]} parts */
  const print = (...parts) => void (printed += `${util.format(...parts)}\n`);
  Object.assign(console, { log: print, info: print, warn: print, error: print, debug: print });
  for (const stream of [process.stdout, process.stderr]) stream.write = (text) => Boolean((printed += text));
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  process.on("unhandledRejection", () => {}).on("uncaughtException", () => {});
  fs.writeFileSync(task.results, "");
  for (const wanted of task.functions) {
    const line = `${JSON.stringify(await answer(wanted, lookUp))}\n`;
    guard.within("off", () => fs.appendFileSync(task.results, line));
  }
  guard.mode = "off";
}

module.exports = answerAll;
// Timers of the project are not waited for.
if (require.main === module) answerAll(process.argv[2]).then(() => process.exit(0));
