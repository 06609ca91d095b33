// Finds and starts the TensorFlow.js of a project.
'use strict';

/** @typedef {import('../hosts/serve.js').Host} Host */
/** @typedef {{tf: any, converter: any}} Packages */
/** @typedef {{release: string, kernels: string[], warnings: string[]}} Greeting */

/** These bring the others with them, though not always to the top folder. */
const BUNDLES = ['@tensorflow/tfjs-node', '@tensorflow/tfjs'];

/**
 * @param {Host} host
 * @param {string} name
 * @returns {{folder: string, version: string}}
 */
function locate(host, name) {
  return host.locate(`@tensorflow/${name}`, BUNDLES);
}

/**
 * @param {Host} host
 * @param {string[]} names core, the converter and the backend
 * @param {number} threads 0 leaves it to TensorFlow
 * @returns {Packages}
 */
function loadInNode(host, names, threads) {
  // Where there is a fetch, old wasm releases hand it a file's path, and fail.
  Reflect.deleteProperty(globalThis, 'fetch');
  if (threads > 0) process.env.TF_NUM_INTRAOP_THREADS = String(threads);
  const [tf, converter] = names.map((name) => require(locate(host, name).folder));
  return {tf, converter};
}

/**
 * @param {Host} host
 * @param {string[]} names core, the converter and the backend
 * @returns {Promise<Packages>}
 */
async function loadInPage(host, names) {
  // Old webgl releases hand small tensors to the cpu backend only if it is loaded, as it is in most applications.
  const cpu = has(host, 'tfjs-backend-cpu') ? ['tfjs-backend-cpu'] : [];
  for (const name of [names[0], ...cpu, ...names.slice(1)]) {
    await host.loadScript(`${locate(host, name).folder}/dist/${name.replace('tfjs', 'tf')}.min.js`);
  }
  const {tf} = /** @type {any} */ (globalThis);
  return {tf, converter: tf};
}

/**
 * Only a Layers model needs this package, and a project may lack it.
 * @param {Host} host
 * @returns {Promise<any>}
 */
async function loadLayers(host) {
  const {folder} = locate(host, 'tfjs-layers');
  if (!host.isBrowser) return require(folder);
  const page = /** @type {any} */ (globalThis);
  if (!page.tf.loadLayersModel) await host.loadScript(`${folder}/dist/tf-layers.min.js`);
  return page.tf;
}

/**
 * @param {Host} host
 * @param {string} name
 * @returns {boolean}
 */
function has(host, name) {
  try {
    return Boolean(locate(host, name));
  } catch {
    return false;
  }
}

/**
 * TF.js only prints why a backend did not start.
 * @param {Host} host
 * @param {string} backend
 * @returns {string}
 */
function whyNotStarted(host, backend) {
  const cause = host.printed[host.printed.length - 1]?.split('\n')[0];
  if (cause?.includes('requestAdapterInfo')) {
    return 'this release of the webgpu backend is too old for this browser. It calls requestAdapterInfo, which ' +
        "today's Chromium has dropped. Use 4.22.0 or later, or set OPSCOPE_BROWSER to an older browser";
  }
  return `the backend '${backend}' did not initialise${cause ? `: ${cause}` : ''}`;
}

/**
 * @param {Host} host
 * @param {string} variant cpu, wasm, webgl, webgl-f16, webgpu or tensorflow
 * @param {number} threads
 * @returns {Promise<Packages & {loadLayers: () => Promise<any>, greeting: Greeting}>}
 */
async function startPackages(host, variant, threads) {
  const [backend, textures] = variant.split('-');
  const names = ['tfjs-core', 'tfjs-converter', backend === 'tensorflow' ? 'tfjs-node' : `tfjs-backend-${backend}`];
  const versions = names.map((name) => locate(host, name).version);
  const listed = names.map((name, i) => `${name} ${versions[i]}`).join(', ');
  const mismatch = `The packages' versions do not match: ${listed}. Install the same release of each`;
  const warnings = new Set(versions).size > 1 ? [mismatch] : [];
  try {
    const {tf, converter} = host.isBrowser ? await loadInPage(host, names) : loadInNode(host, names, threads);
    if (textures === 'f16') tf.env().set('WEBGL_FORCE_F16_TEXTURES', true);
    if (!await tf.setBackend(backend)) throw new Error(whyNotStarted(host, backend));
    const kernels = tf.getKernelsForBackend(backend).map((/** @type {any} */ kernel) => kernel.kernelName).sort();
    return {tf, converter, loadLayers: () => loadLayers(host), greeting: {release: versions[2], kernels, warnings}};
  } catch (error) {
    throw new Error([/** @type {Error} */ (error)?.message || error, ...warnings].join('. '));
  }
}

module.exports = {startPackages};
