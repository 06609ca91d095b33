// Runs batches of small graphs for packaging/tfjs/survey, in either host, and says of each whether it was right.
'use strict';
const {catchRefusals} = require('../hosts/gpu.js');
const {startPackages} = require('./packages.js');
const {pack, unpack} = require('./tensors.js');

/** @typedef {import('../hosts/serve.js').WireTensor} WireTensor */
/** @typedef {{name: string, dtype: string, shape: number[], file: number}} SentTensor */
/**
 * @typedef {object} Case
 * @property {object} modelTopology
 * @property {object[]} weightSpecs
 * @property {number} weights the file that holds them
 * @property {SentTensor[]} feeds
 * @property {SentTensor[]} expected
 * @property {boolean} isRandom only the shapes and types are compared
 */
/** @typedef {['right' | 'wrong' | 'throws', string]} Outcome */

/** Shares of a tensor's largest value. A shader's sine may be off by 2^-11. */
const TOLERANCE = 1e-3;
const FLOAT16_TOLERANCE = 2e-2;

/**
 * @param {WireTensor} tensor
 * @returns {Float32Array | Int32Array | Uint8Array}
 */
function elementsOf({dtype, bytes}) {
  if (dtype === 'bool' || dtype === 'string') return bytes;
  return dtype === 'int32' ? new Int32Array(bytes.buffer) : new Float32Array(bytes.buffer);
}

/**
 * @param {WireTensor} real
 * @param {WireTensor} expected
 * @param {number} tolerance
 * @returns {string | undefined}
 */
function differenceOf(real, expected, tolerance) {
  if (String(real.shape) !== String(expected.shape)) return 'the shape differs';
  if (tolerance < Infinity) {
    const [got, wanted] = [real, expected].map(elementsOf);
    let largest = 1;
    for (const value of wanted) largest = Number.isFinite(value) ? Math.max(largest, Math.abs(value)) : largest;
    const margin = wanted instanceof Float32Array ? tolerance * largest : 0;
    // What a GPU makes of NaN and the infinities depends on its driver.
    const isNear = (/** @type {number} */ value, /** @type {number} */ i) =>
      !Number.isFinite(value) || Math.abs(value - got[i]) <= margin;
    if (got.length !== wanted.length || !wanted.every(isNear)) return 'the values differ';
  }
  return real.dtype === expected.dtype ? undefined : 'the type differs';
}

/**
 * @param {any} error
 * @returns {Outcome}
 */
function thrown(error) {
  return ['throws', String(error?.message ?? error)];
}

class Surveyor {
  /**
   * @param {import('./packages.js').Packages} packages
   * @param {string} variant
   */
  constructor({tf, converter}, variant) {
    this.tf = tf;
    this.converter = converter;
    this.variant = variant;
    this.isDeviceLost = false;
    tf.backend().device?.lost.then(() => (this.isDeviceLost = true));
    this.isHeapFresh = true;
    this.freshHeap = variant === 'wasm' ? tf.backend().wasm.HEAPU8.slice() : undefined;
  }

  /**
   * @param {Case} entry
   * @param {Uint8Array[]} files
   * @returns {Promise<Outcome>}
   */
  async execute({modelTopology, weightSpecs, weights, feeds, expected, isRandom}, files) {
    const tensorOf = (/** @type {SentTensor} */ {dtype, shape, file}) => ({dtype, shape, bytes: files[file].slice()});
    const weightData = files[weights].slice().buffer;
    const model = await this.converter.loadGraphModel({load: async () => ({modelTopology, weightSpecs, weightData})});
    const fed = Object.fromEntries(feeds.map((feed) => [feed.name, unpack(this.tf, tensorOf(feed))]));
    const results = [await model.executeAsync(fed, expected.map(({name}) => name))].flat();
    const tolerance = isRandom ? Infinity : this.variant.endsWith('f16') ? FLOAT16_TOLERANCE : TOLERANCE;
    for (const [port, result] of results.entries()) {
      if (!result) return ['throws', 'An output is missing.'];
      const difference = differenceOf(await pack(result), tensorOf(expected[port]), tolerance);
      if (difference) return ['wrong', difference];
    }
    model.dispose();
    return ['right', ''];
  }

  /**
   * @param {Case} entry
   * @param {Uint8Array[]} files
   * @returns {Promise<Outcome>}
   */
  async attempt(entry, files) {
    const engine = this.tf.engine();
    const backend = this.tf.backend();
    const depth = engine.state.scopeStack.length;
    const refusals = this.variant === 'webgpu' ? catchRefusals(backend.device) : undefined;
    engine.startScope();
    const outcome = await this.execute(entry, files).catch(thrown);
    if (backend.commandEncoder) await pack(this.tf.neg(this.tf.zeros([2000]))).catch(() => {});  // submits what waits
    const refusal = await refusals?.();
    // All that follows would fail too, so the host is replaced.
    const isLost = this.isDeviceLost || backend.gpgpu?.gl.isContextLost() || /external Instance/.test(outcome[1]);
    if (isLost) throw new Error('it loses the GPU');
    if (this.variant !== 'wasm' || !mayHaveDamagedHeap(outcome)) {
      while (engine.state.scopeStack.length > depth) engine.endScope();
    }
    return refusal ? ['throws', refusal] : outcome;
  }

  /**
   * Gives wasm the memory of a fresh process. The old one is not walked, since it may be damaged.
   * @param {boolean} hasTrapped a trap also leaves the stack pointer behind, which only a new instance resets
   */
  async renewHeap(hasTrapped) {
    this.isHeapFresh = true;
    if (!hasTrapped) {
      this.tf.backend().wasm.HEAPU8.set(this.freshHeap);
      return;
    }
    const factory = this.tf.findBackendFactory('wasm');
    this.tf.backend().dispose = () => {};
    this.tf.removeBackend('wasm');
    this.tf.engine().reset();
    this.tf.registerBackend('wasm', factory);
    await this.tf.setBackend('wasm');
    this.freshHeap = this.tf.backend().wasm.HEAPU8.slice();
  }

  /**
   * One bad kernel damages wasm's heap for the next, so a failure counts only on a fresh one.
   * @param {Case} entry
   * @param {Uint8Array[]} files
   * @returns {Promise<Outcome>}
   */
  async outcomeOf(entry, files) {
    const wasFresh = this.isHeapFresh;
    this.isHeapFresh = false;
    if (this.variant !== 'wasm') return this.attempt(entry, files);
    const outcome = await this.attempt(entry, files).catch(thrown);  // freeing a tensor may be what crashes
    if (!mayHaveDamagedHeap(outcome)) return outcome;
    await this.renewHeap(outcome[0] === 'throws');
    return wasFresh ? outcome : this.outcomeOf(entry, files);
  }
}

/**
 * @param {Outcome} outcome
 * @returns {boolean}
 */
function mayHaveDamagedHeap([kind, detail]) {
  return (kind === 'wrong' && detail !== 'the type differs') || (kind === 'throws' && /out of bounds|abort|unreachable|by zero|signature|offset/i.test(detail));
}

/** Releases up to 4.21.0 ask for what Chromium has dropped. With this their kernels can still be surveyed. */
function restoreAdapterInfo() {
  const adapter = /** @type {any} */ (globalThis).GPUAdapter?.prototype;
  if (adapter) adapter.requestAdapterInfo ??= /** @this {any} */ async function() { return this.info; };
}

/**
 * @param {import('../hosts/serve.js').Host} host
 * @returns {Promise<import('../hosts/serve.js').Engine>}
 */
async function start(host) {
  restoreAdapterInfo();
  if (!host.isBrowser) console.log = console.warn = console.error = () => {};
  const packages = await startPackages(host, host.args[0], 1);
  const surveyor = new Surveyor(packages, host.args[0]);
  return {
    greeting: packages.greeting,
    async load(source) {
      const files = source.files.map(({bytes}) => bytes);
      const run = async () => {
        const outcomes = [];
        for (const entry of JSON.parse(new TextDecoder().decode(files.at(-1)))) {
          outcomes.push(await surveyor.outcomeOf(entry, files));
        }
        return {outputs: [], kernels: [], ms: 0, outcomes};
      };
      return {run, dispose: () => {}};
    },
  };
}

module.exports = {start};
