// Usage: node run_layers.js PROJECT BACKEND CASES.json
// Writes to CASES.json.out what becomes of each Layers model, and the kernels that its layer "probe" calls.
'use strict';
const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const {createRequire} = require('node:module');
const {Tracer} = require('../../../../resources/scripts/tfjs/tracer.js');

const TOLERANCE = 0.001;
const PATIENCE_MS = 20000;
const TRAP = /memory access out of bounds|abort\(|Aborted|unreachable|table index|function signature/;
const [project, backend, casesFile, firstCase] = process.argv.slice(2);
const cases = JSON.parse(fs.readFileSync(casesFile, 'utf8'));
const progressFile = `${casesFile}.progress`;
const load = createRequire(`${project}/index.js`);
// Where there is a fetch, old wasm releases hand it a file's path, and fail.
Reflect.deleteProperty(globalThis, 'fetch');
console.warn = () => {};
const [tf, layers] = ['core', 'layers', `backend-${backend}`].map((name) => load(`@tensorflow/tfjs-${name}`));

/** @typedef {{shape: number[], dtype: string, values: number[]}} Packed */

/**
 * @param {any[]} outputs
 * @param {Packed[]} expected
 * @returns {string}
 */
function compare(outputs, expected) {
  if (String(outputs.map(({shape}) => `${shape};`)) !== String(expected.map(({shape}) => `${shape};`))) {
    return 'wrong: the shape differs';
  }
  const isRight = expected.every(({values}, i) => {
    const limit = TOLERANCE * values.reduce((most, value) => Math.max(most, Math.abs(value)), 0.01);
    return outputs[i].dataSync().every((/** @type {number} */ value, /** @type {number} */ at) =>
      Math.abs(value - values[at]) <= limit);
  });
  return isRight ? 'right' : 'wrong: the values differ';
}

/**
 * @param {Tracer} tracer
 * @param {any} one
 * @returns {Promise<{outcome: string, kernels?: string[]}>}
 */
async function run(tracer, one) {
  try {
    const weightData = new Uint8Array(Buffer.from(one.weights, 'base64')).buffer;
    const model = await layers.loadLayersModel({load: async () => ({...one, weightData})});
    for (const layer of model.layers) {
      const apply = layer.apply.bind(layer);
      layer.apply = (/** @type {unknown[]} */ ...args) => {
        tracer.enter({node: layer.name});
        return apply(...args);
      };
    }
    const inputs = one.inputs.map((/** @type {Packed} */ {values, shape, dtype}) => tf.tensor(values, shape, dtype));
    tracer.reset();
    const outputs = [model.predict(inputs)].flat();
    const kernels = tracer.calls.filter(({place}) => place.node === 'probe').map(({kernel}) => kernel);
    return {outcome: compare(outputs, one.expected), kernels: [...new Set(kernels)]};
  } catch (error) {
    return {outcome: `throws: ${String(/** @type {Error} */ (error)?.message || error).split('\n')[0]}`};
  }
}

/** A kernel of wasm may spoil the memory for later cases. So a trap counts only in a fresh process, which it ends. */
async function runFromFirstCase() {
  if (!await tf.setBackend(backend)) throw new Error(`the backend ${backend} did not start`);
  const tracer = new Tracer(tf);
  for (const [earlier, one] of cases.slice(Number(firstCase)).entries()) {
    const result = await run(tracer, one);
    const isTrap = TRAP.test(result.outcome);
    if (!isTrap || earlier === 0) fs.appendFileSync(progressFile, `${JSON.stringify(result)}\n`);
    if (isTrap) break;
  }
}

/** Starts processes until each case has a result. One that is stopped for taking long has kept what it got. */
function runAll() {
  const results = [];
  while (results.length < cases.length) {
    fs.writeFileSync(progressFile, '');
    const words = [__filename, project, backend, casesFile, String(results.length)];
    const {signal, status} = spawnSync(process.execPath, words, {timeout: PATIENCE_MS, killSignal: 'SIGKILL'});
    const lines = fs.readFileSync(progressFile, 'utf8').split('\n').slice(0, -1);
    if (!lines.length && !signal) throw new Error(`the backend ${backend} ended with the status ${status}`);
    results.push(...lines.length ? lines.map((line) => JSON.parse(line)) : [{outcome: 'throws: it hangs'}]);
  }
  fs.writeFileSync(`${casesFile}.out`, JSON.stringify(results));
}

if (firstCase) runFromFirstCase();
else runAll();
