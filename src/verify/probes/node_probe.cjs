// Is loaded into each Node process of a test run. It has the runners among them report, and notes which counters run.

const fs = require("node:fs");
const path = require("node:path");
const { isMainThread, threadId } = require("node:worker_threads");

const task = JSON.parse(fs.readFileSync(path.join(__dirname, "task.json"), "utf8"));
// Tests may replace any of these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;

// A runner that a test starts is no part of the suite.
const RUNNER_VARIABLE = "RESECT_RUNNER";
const OWN_FILE = path.join(task.results, `${Date.now()}-${process.pid}-${threadId}`);

/** @type {{ program: RegExp, replaced: RegExp, valued: RegExp, added: string[] }[]} */
const RUNNERS = [
  {
    program: /\/vitest\/vitest\.mjs$/,
    replaced: /^(--(reporter|outputFile|bail|(no-)?coverage|(no-)?watch|ui|run)\b|-w$|(watch|dev)$)/,
    valued: /^--(reporter|outputFile[.\w]*|bail|coverage\.(?!enabled)[.\w]+)$/,
    added: ["--run", "--reporter=json", "--reporter=dot", `--outputFile.json=${OWN_FILE}.json`, "--bail=0", "--coverage.enabled=false"],
  },
  {
    program: /\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/,
    replaced: /^(--(json|outputFile|bail|(no-)?(coverage|collectCoverage)|watch|watchAll|ci)(=|$)|-b$)/,
    valued: /^--outputFile$/,
    added: ["--json", `--outputFile=${OWN_FILE}.json`, "--ci", "--bail=0", "--coverage=false", "--watchAll=false"],
  },
  {
    program: /\/mocha\/bin\/_?mocha(\.js)?$/,
    replaced: /^(--(reporter|bail|watch)(=|$)|-[Rbw]$)/,
    valued: /^(--reporter|-R)$/,
    added: ["--reporter", path.join(__dirname, "mocha_reporter.cjs"), "--no-bail"],
  },
];

/** @type {number | undefined} */
let report;
/** The counters that need no further report. @type {Set<number>} */
const counted = new Set();
/** For the others, the last test that has reached each. @type {Map<number, any>} */
const reachers = new Map();

const probe = {
  /** The id of the test that is running, where its runner does not tell. @type {string | null} */
  test: process.env.NODE_TEST_CONTEXT ? process.argv[1] : null,
  isMocha: false,

  /**
   * @param {string} kind
   * @param {unknown} value
   */
  record(kind, value) {
    report ??= openSync(`${OWN_FILE}.jsonl`, "a");
    writeSync(report, `${stringify({ [kind]: value })}\n`);
  },

  /** Puts the files with counters in place, until the last process that has asked for them ends. */
  swapIn() {
    const folder = path.join(task.results, "users");
    const own = path.join(folder, String(process.pid));
    if (fs.existsSync(own)) return;
    fs.mkdirSync(folder, { recursive: true });
    if (fs.readdirSync(folder).length === 0) put("counted");
    fs.mkdirSync(own);
    // The process of one test file of `node --test` is not the last.
    if (process.env.NODE_TEST_CONTEXT) return;
    process.on("exit", () => {
      fs.rmdirSync(own);
      if (fs.readdirSync(folder).length === 0) put("plain");
    });
  },
};

/** @param {"counted" | "plain"} version */
function put(version) {
  for (const swap of task.swaps) {
    if (!swap[version]) fs.rmSync(swap.path, { force: true });
    else if (fs.existsSync(path.dirname(swap.path))) fs.writeFileSync(swap.path, fs.readFileSync(swap[version]));
  }
}

/**
 * What the counters call.
 * @param {number} number
 * @param {any} realm The global object of the test.
 * @param {boolean} needsTest Whether it does not count while a module loads.
 */
function count(number, realm, needsTest) {
  if (counted.has(number)) return;
  const current = realm.__vitest_worker__?.current;
  const jest = realm[Object.getOwnPropertySymbols(realm).find((it) => it.description === "JEST_STATE_SYMBOL") ?? ""];
  const test = current?.type === "test" ? current : probe.test;
  if (test?.fails || jest?.currentlyRunningTest?.failing) return;
  if (needsTest && (realm.__vitest_worker__ ? !current?.result : jest ? jest.hasStarted === false : isLoading())) return;
  const earlier = reachers.get(number);
  if (test === null || earlier?.result?.state === "pass") counted.add(number);
  if (earlier === test) return;
  reachers.set(number, test);
  try {
    probe.record("ran", [test?.file ? `${test.file.filepath}::${titleOf(test)}` : test, number]);
  } catch {
    // A test has replaced the file system. Another may still reach the counter.
    counted.delete(number);
  }
}

/** Under mocha and `node:test`, which load modules as Node does. A program that a test starts does its work that way. */
function isLoading() {
  if (!probe.isMocha && !process.env.NODE_TEST_CONTEXT) return false;
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 200;
  const stack = String(new Error("where").stack);
  Error.stackTraceLimit = limit;
  return /^\s+at (ModuleJob(Sync)?\.run|Module\._compile)/m.test(stack);
}

/**
 * @param {any} test One of vitest's, or a suite.
 * @returns {string}
 */
function titleOf(test) {
  return test && !test.filepath ? `${titleOf(test.suite)} ${test.name}`.trim() : "";
}

function watchRunner() {
  const started = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : "";
  const runner = RUNNERS.find((it) => it.program.test(started.replaceAll(path.sep, "/")));
  if (!runner) return;
  process.env[RUNNER_VARIABLE] = "1";
  const given = process.argv.splice(2);
  const words = given.filter((word, index) => !runner.replaced.test(word) && !runner.valued.test(given[index - 1] ?? ""));
  probe.record("arguments", { folder: process.cwd(), words, is_python: false });
  const only = task.only.length > 0 ? [...task.only, "--passWithNoTests"] : [];
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  process.argv.push(...words.slice(0, end), ...runner.added, ...only, ...words.slice(end));
  probe.swapIn();
}

Object.assign(process, {
  resectHit: count,
  resectWatch: task.watched_names && require("./node_watch.cjs")(task.watched_names, probe.record),
  /** @param {Record<string, () => Promise<any>>} loaders */
  resectCalls: (loaders) => require(task.calls[0])(task.calls[1], loaders),
});
if (isMainThread && !process.env[RUNNER_VARIABLE]) {
  if (process.env.NODE_TEST_CONTEXT) probe.swapIn();
  else watchRunner();
}

module.exports = probe;
