// Loads onnxruntime-node and onnxruntime-web in Node.
'use strict';
const fs = require('fs');
const {createRequire} = require('module');
const os = require('os');
const path = require('path');
const {Log} = require('./log.js');

/** @typedef {import('./runtime.js').Flavour} Flavour */

/**
 * The library takes external data only from files, and writes its trace to one. They are unlinked as soon as it has
 * opened them, since this process may be killed at any time.
 * @param {any} ort
 * @param {import('../hosts/serve.js').WireFile[]} files
 * @param {object} options
 * @returns {Promise<import('./runtime.js').Opened>}
 */
async function openNative(ort, files, options) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'opscope-ort-'));
  try {
    if (files.length > 1) files.forEach(({name, bytes}) => fs.writeFileSync(path.join(folder, name), bytes));
    const session = await ort.InferenceSession.create(files.length > 1 ? path.join(folder, files[0].name) : files[0].bytes,
                                                      {...options, profileFilePrefix: path.join(folder, 'trace')});
    const name = fs.readdirSync(folder).find((file) => file.startsWith('trace'));
    if (!name) return {session};
    const trace = fs.openSync(path.join(folder, name), 'r');
    const endTrace = async () => {
      await session.endProfiling();
      const text = fs.readFileSync(trace, 'utf8');
      fs.closeSync(trace);
      return text.split('\n');
    };
    return {session, endTrace};
  } finally {
    fs.rmSync(folder, {recursive: true, force: true});
  }
}

/**
 * @param {string} folder
 * @param {number} threads
 * @returns {Flavour}
 */
function loadNative(folder, threads) {
  const ort = require(folder);
  return {ort, watch: (work) => work(), open: (files, options) => openNative(ort, files, {...options, intraOpNumThreads: threads})};
}

/**
 * @param {string} folder
 * @param {number} threads 0 for one on each core
 * @returns {{ort: any, log: Log}}
 */
function loadWasm(folder, threads) {
  const log = new Log();
  // Builds with threads print past the console.
  const writeSync = /** @type {(...args: any[]) => number} */ (fs.writeSync);
  const diverted = (/** @type {number} */ file, /** @type {any} */ data, /** @type {any[]} */ ...rest) => {
    if ((file !== 1 && file !== 2) || typeof data !== 'string') return writeSync(file, data, ...rest);
    log.add(data);
    return data.length;
  };
  Object.assign(fs, {writeSync: diverted});
  // Old releases hand `fetch` the path of a file.
  Object.assign(globalThis, {fetch: undefined});
  // By its name, since only that finds the build for Node in every release.
  const ort = createRequire(path.join(folder, 'package.json'))('onnxruntime-web');
  // Only the releases whose loader is a module can start threads in Node.
  const hasThreads = fs.existsSync(path.join(folder, 'dist/ort-wasm-simd-threaded.mjs'));
  ort.env.wasm.numThreads = hasThreads ? threads || os.availableParallelism?.() || 1 : 1;
  return {ort, log};
}

// The library reads this as it starts. Without it, newer releases send reports to their maker.
process.env.ORT_DISABLE_TELEMETRY = '1';

module.exports = {loadNative, loadWasm};
