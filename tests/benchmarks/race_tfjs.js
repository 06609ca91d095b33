// Usage: node race_tfjs.js OPSCOPE_CLI PACKAGES MODEL...
// Times each TF.js graph model on opscope and on the plain wasm backend, on one thread. opscope's own TF.js backend is
// no fair peer, since it times every kernel. A dynamic batch is 1, and any other dynamic size 256.
'use strict';
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const {createRequire} = require('node:module');
const path = require('node:path');

const RUNS = 3;
const [cli, packages, ...models] = process.argv.slice(2);
const load = createRequire(path.resolve(packages, 'index.js'));
const tf = load('@tensorflow/tfjs-core');
const converter = load('@tensorflow/tfjs-converter');
load('@tensorflow/tfjs-backend-wasm');

/** @param {string} file */
function openModel(file) {
  const json = JSON.parse(fs.readFileSync(file, 'utf8'));
  /** @type {{paths: string[], weights: object[]}[]} */
  const groups = json.weightsManifest;
  const shards = groups.flatMap((group) => group.paths).map((name) => fs.readFileSync(path.join(path.dirname(file), name)));
  const weightSpecs = groups.flatMap((group) => group.weights);
  return converter.loadGraphModel({load: async () => ({...json, weightSpecs, weightData: new Uint8Array(Buffer.concat(shards)).buffer})});
}

/**
 * @param {string} file
 * @returns {Promise<number[]>} the fastest run of opscope and of the peer, in milliseconds
 */
async function fastestRuns(file) {
  const model = await openModel(file);
  /** @type {Record<string, any>} */
  const inputs = {};
  const options = ['--threads', '1', '--runs', String(RUNS), '--json'];
  for (const {name, shape: declared, dtype} of model.inputs) {
    if (!declared) throw new Error(`the model does not give the rank of ${name}`);
    const shape = declared.map((/** @type {number} */ size, /** @type {number} */ axis) => size >= 0 ? size : axis === 0 ? 1 : 256);
    const pattern = Array.from({length: tf.util.sizeFromShape(shape)}, (_, i) => ((i * 7919) % 251) / (dtype === 'int32' ? 1 : 250));
    inputs[name] = tf.tensor(pattern, shape, dtype);
    options.push('--shape', `${name}=${shape}`);
  }
  let peerMs = Infinity;
  for (let run = 0; run <= RUNS; run++) {
    const start = performance.now();
    tf.dispose(await model.executeAsync(inputs));
    peerMs = Math.min(peerMs, performance.now() - start);
  }
  tf.dispose(inputs);
  model.dispose();
  return [JSON.parse(execFileSync(cli, ['profile', file, ...options], {encoding: 'utf8', stdio: 'pipe'})).min_ms, peerMs];
}

async function main() {
  await tf.setBackend('wasm');
  tf.enableProdMode();
  console.warn = () => {};  // executeAsync, which suits every model, would say on each run that execute suits most
  const ratios = [];
  for (const file of models) {
    const name = path.basename(file).padEnd(44);
    try {
      const [ownMs, peerMs] = await fastestRuns(file);
      ratios.push(peerMs / ownMs);
      console.log(`${name} opscope ${ownMs.toFixed(2)} ms  wasm ${peerMs.toFixed(2)} ms  ${(peerMs / ownMs).toFixed(2)}x`);
    } catch (error) {
      console.log(`${name} left out: ${String(error).slice(0, 100)}`);
    }
  }
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  console.log(`${ratios.length} models: least ${Math.min(...ratios).toFixed(2)}x, geometric mean ${mean.toFixed(2)}x`);
}

main();
