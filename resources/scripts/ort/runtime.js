// The real ONNX Runtime, as hosts/serve.js wants it. Arguments: "cpu", "wasm" or "webgpu", and the threads (0 for all).
'use strict';
const {catchRefusals, watchWebgpu} = require('../hosts/gpu.js');
const {GpuTimer, loadInPage, watchForDevice} = require('./in_page.js');
const {fromOrt, toOrt} = require('./tensors.js');
const {sharesIn} = require('./trace.js');

/** @typedef {import('../hosts/serve.js').Host} Host */
/** @typedef {import('../hosts/serve.js').WireFile} WireFile */
/** @typedef {{session: any, endTrace?: () => Promise<string[]>}} Opened A release that traces nothing has no `endTrace`. */
/**
 * @typedef {object} Flavour one of the packages, loaded
 * @property {any} ort
 * @property {(files: WireFile[], options: object) => Promise<Opened>} open
 * @property {<T>(work: () => Promise<T>) => Promise<T>} watch gives the cause where the work fails
 */

/** A session traces only once, so a job's first run is repeated for that, within these limits. */
const MOST_TRACED_RUNS = 10;
const MOST_TRACED_MS = 500;
/** ort_runner.cpp reads this kernel's name. */
const WHOLE_MODEL = {node: '', kernel: 'whole model', provider: '', share: 1};
const ERRORS_ONLY = 3;
const NO_HALVES = 'this GPU has no float16 shaders. Use one with the feature shader-f16, or a float32 model';

/** @returns {Uint8Array} a model of one Relu, which makes a package start its WebAssembly and its device */
function smallestModel() {
  const part = (/** @type {number} */ field, /** @type {number[]} */ ...bytes) => [field << 3 | 2, bytes.length, ...bytes];
  const text = (/** @type {number} */ field, /** @type {string} */ value) => part(field, ...new TextEncoder().encode(value));
  const floats = part(2, ...part(1, 8, 1));
  const graph = [...part(1, ...text(1, 'x'), ...text(2, 'y'), ...text(4, 'Relu')), ...text(2, 'start'),
                 ...part(11, ...text(1, 'x'), ...floats), ...part(12, ...text(1, 'y'), ...floats)];
  const [irVersion, opSet] = [[8, 7], part(8, 16, 13)];
  return Uint8Array.from([...irVersion, ...part(7, ...graph), ...opSet]);
}

/**
 * @param {{ort: any, log: import('./log.js').Log}} loaded
 * @returns {Flavour}
 */
function webFlavour({ort, log}) {
  return {
    ort,
    watch: (work) => log.watch(work),
    async open([model, ...rest], options) {
      const externalData = rest.map(({name, bytes}) => ({path: name, data: bytes}));
      const session = await ort.InferenceSession.create(model.bytes, rest.length > 0 ? {...options, externalData} : options);
      const endTrace = async () => {
        await session.endProfiling();
        return log.lines;
      };
      return {session, endTrace};
    },
  };
}

/** @param {any} session */
function release(session) {
  (session.release?.() ?? session.handler?.dispose?.())?.catch?.(() => {});
}

/**
 * @param {any} session
 * @param {object} fed
 * @param {string[]} names
 * @returns {Promise<Record<string, any>>}
 */
async function fetchFrom(session, fed, names) {
  const wanted = new Set(names);
  const results = await session.run(fed, [...wanted]);
  if (names.every((name) => results[name])) return results;
  // Old native releases file what was asked for under the names of the model's first outputs.
  /** @type {string[]} */
  const all = session.outputNames;
  return Object.fromEntries(all.filter((name) => wanted.has(name)).map((name, i) => [name, results[all[i]]]));
}

class OrtJob {
  /**
   * @param {Flavour} flavour
   * @param {Opened} opened
   * @param {import('../hosts/serve.js').JobSource} source
   * @param {any} device undefined on the CPU
   */
  constructor(flavour, opened, {feeds, fetches}, device) {
    this.flavour = flavour;
    this.opened = opened;
    this.feeds = feeds.map((port) => port.node);
    this.fetches = fetches.map((port) => port.node);
    this.device = device;
    /** @type {import('./trace.js').Share[] | undefined} */
    this.shares = undefined;
  }

  /**
   * @param {import('../hosts/serve.js').WireTensor[]} inputs
   * @returns {Promise<any[]>} the runtime's tensors
   */
  async execute(inputs) {
    const {ort} = this.flavour;
    const fed = Object.fromEntries(this.feeds.map((name, i) => [name, toOrt(ort, inputs[i])]));
    const refusal = this.device ? catchRefusals(this.device) : undefined;
    const results = await fetchFrom(this.opened.session, fed, this.fetches);
    const refused = await refusal?.();
    if (refused?.includes('f16') && !this.device.features.has('shader-f16')) {
      throw Object.assign(new Error(NO_HALVES), {isHostFault: true});
    }
    if (refused) throw new Error(refused);
    return this.fetches.map((name) => results[name]);
  }

  /**
   * @param {import('../hosts/serve.js').WireTensor[]} inputs
   * @param {number} firstMs
   * @returns {Promise<import('./trace.js').Share[]>}
   */
  async measureShares(inputs, firstMs) {
    if (!this.opened.endTrace) return [WHOLE_MODEL];
    const timer = this.device ? new GpuTimer(this.flavour.ort.env.webgpu, this.device) : undefined;
    const end = performance.now() + MOST_TRACED_MS - firstMs;
    // The first run on a GPU is spent on compiling.
    for (let runs = 1; runs < MOST_TRACED_RUNS && (performance.now() < end || (timer && runs === 1)); runs++) {
      await (timer ? timer.time(() => this.execute(inputs)) : this.execute(inputs));
    }
    const shares = sharesIn(await this.opened.endTrace(), timer && ((time) => timer.microsecondsOf(time)));
    const isTimed = timer?.runs.length !== 0 || shares.every((time) => this.isFallback(time));
    if (isTimed && shares.length > 0) return shares;
    // Without the GPU's timers, only the placement is known.
    return [...shares.filter((time) => this.isFallback(time)).map((time) => ({...time, share: 0})), WHOLE_MODEL];
  }

  /**
   * @param {import('./trace.js').Share} time
   * @returns {boolean}
   */
  isFallback({provider}) {
    return Boolean(this.device) && provider === 'CPUExecutionProvider';
  }

  /**
   * @param {import('../hosts/serve.js').WireTensor[]} inputs
   * @returns {Promise<import('../hosts/serve.js').Result>}
   */
  run(inputs) {
    return this.flavour.watch(async () => {
      const begin = performance.now();
      const outputs = (await this.execute(inputs)).map(fromOrt);
      const ms = performance.now() - begin;
      this.shares ??= await this.measureShares(inputs, ms);
      const kernels = this.shares.map((time) =>
        ({node: time.node, kernel: time.kernel, ms: time.share * ms, isFallback: this.isFallback(time)}));
      return {outputs, kernels, ms, timersMs: performance.now() - begin - ms};
    });
  }

  dispose() {
    release(this.opened.session);
  }
}

/**
 * @param {Host} host
 * @returns {Promise<import('../hosts/serve.js').Engine>}
 */
async function start(host) {
  const [provider, threads] = host.args;
  const {folder, version} = host.locate(provider === 'cpu' ? 'onnxruntime-node' : 'onnxruntime-web');
  /** @type {string[]} */
  const warnings = [];
  const findDevice = watchForDevice();
  const inNode = host.isBrowser ? undefined : require('./in_node.js');
  const flavour = !inNode ? webFlavour(await loadInPage(host, folder, warnings)) :
      provider === 'cpu'  ? inNode.loadNative(folder, Number(threads)) :
                            webFlavour(inNode.loadWasm(folder, Number(threads)));
  const options = {executionProviders: [provider], logSeverityLevel: ERRORS_ONLY};
  const first = await flavour.watch(() => flavour.open([{name: 'model.onnx', bytes: smallestModel()}], options));
  const device = findDevice();
  if (host.isBrowser && !device) throw new Error('it did not ask for a WebGPU device');
  const renderer = device ? await watchWebgpu(host, device) : {};
  // The package gives its device up with its last session.
  if (!host.isBrowser) release(first.session);
  return {
    greeting: {release: version, kernels: [], warnings, ...renderer},
    async load(source) {
      const graphOptimizationLevel = source.mayFuse ? 'all' : 'disabled';
      const opened = await flavour.watch(
          () => flavour.open(source.files, {...options, graphOptimizationLevel, enableProfiling: true}));
      return new OrtJob(flavour, opened, source, device);
    },
  };
}

module.exports = {start};
