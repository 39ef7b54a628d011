// Turns one file into CommonJS, with whichever compiler the project has.

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * The package `name`, as `file` finds it, or as a tool that depends on it does.
 * @param {string} file
 * @param {string} name
 * @returns {Promise<any>}
 */
async function installed(file, name) {
  for (const tools of [[], ["vitest", "vite"], ["tsx"]]) {
    try {
      const user = tools.reduce((from, tool) => createRequire(from).resolve(`${tool}/package.json`), file);
      const loaded = await import(pathToFileURL(createRequire(user).resolve(name)).href);
      return loaded.default ?? loaded;
    } catch {
      continue;
    }
  }
  return undefined;
}

/**
 * @param {string} file
 * @returns {Promise<string>}
 */
module.exports = async (file) => {
  const source = fs.readFileSync(file, "utf8");
  const language = /\.[mc]?ts$/.test(file) ? "ts" : "tsx";
  const esbuild = await installed(file, "esbuild");
  if (esbuild) {
    const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };
    const options = { loader: language, format: "cjs", target: "es2022", jsx: "automatic", keepNames: true, tsconfigRaw };
    return (await esbuild.transform(source, { ...options, supported: { "dynamic-import": false } })).code;
  }
  const typescript = await installed(file, "typescript");
  if (typescript?.transpileModule) {
    const compilerOptions = { module: "commonjs", target: "es2022", jsx: "react-jsx", esModuleInterop: true };
    return typescript.transpileModule(source, { compilerOptions, fileName: `file.${language}` }).outputText;
  }
  if (/\.c?js$/.test(file) && !/^(import|export)\b/m.test(source)) return source;
  const rolldown = await installed(file, "rolldown");
  if (!rolldown) throw new Error("nothing here compiles it; run `npm install --save-dev esbuild`");
  // Under a name of its own it belongs to no package, whose type would change what a default import means.
  const input = `${path.parse(file).name}.${language}`;
  const alone = { resolveId: (/** @type {string} */ id) => ({ id, external: id !== input }), load: () => source };
  const output = { format: "cjs", exports: "named", esModule: true, dynamicImportInCjs: false, minify: false };
  const options = { input, output, plugins: [alone], treeshake: false, write: false, tsconfig: false, logLevel: "silent" };
  return (await rolldown.build(options)).output[0].code;
};
