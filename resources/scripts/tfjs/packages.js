// Finds and starts the TensorFlow.js of a project.
'use strict';
const fs = require('fs');
const path = require('path');
const {createRequire} = require('module');

/**
 * The folder of a package, which may be a dependency of one of the two that bundle the others.
 * @param {string} project
 * @param {string} name
 * @returns {string}
 */
function locate(project, name) {
  const manifest = `@tensorflow/${name}/package.json`;
  let from = createRequire(path.join(project, 'index.js'));
  for (const bundle of ['tfjs-node', 'tfjs', null]) {
    const found = resolved(from, manifest);
    if (found) return path.dirname(found);
    const next = bundle && resolved(from, `@tensorflow/${bundle}/package.json`);
    if (next) from = createRequire(next);
  }
  throw new Error(`@tensorflow/${name} is not in ${project}/node_modules`);
}

/**
 * @param {NodeRequire} from
 * @param {string} file
 * @returns {string | null}
 */
function resolved(from, file) {
  try {
    return from.resolve(file);
  } catch {
    return null;
  }
}

/**
 * @param {string} project
 * @param {string} backend cpu, wasm or tensorflow
 * @param {number} threads 0 leaves it to TensorFlow
 * @returns {Promise<{tf: any, converter: any, greeting: object}>}
 */
async function start(project, backend, threads) {
  // Where there is a fetch, old wasm releases hand it a file's path, and fail.
  Reflect.deleteProperty(globalThis, 'fetch');
  if (threads > 0) process.env.TF_NUM_INTRAOP_THREADS = String(threads);
  const names = ['tfjs-core', 'tfjs-converter', backend === 'tensorflow' ? 'tfjs-node' : `tfjs-backend-${backend}`];
  const folders = names.map((name) => locate(project, name));
  const versions = folders.map((folder) => JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8')).version);
  const listed = names.map((name, i) => `${name} ${versions[i]}`).join(', ');
  const mismatch = `The packages' versions do not match: ${listed}. Install the same release of each`;
  const warnings = new Set(versions).size > 1 ? [mismatch] : [];
  try {
    const [tf, converter] = folders.map((folder) => require(folder));
    if (!await tf.setBackend(backend)) throw new Error(`the backend '${backend}' did not initialise`);
    const kernels = tf.getKernelsForBackend(backend).map((/** @type {any} */ kernel) => kernel.kernelName).sort();
    return {tf, converter, greeting: {release: versions[2], kernels, warnings}};
  } catch (error) {
    for (const warning of warnings) console.error(warning);
    throw error;
  }
}

module.exports = {start};
