// Loads onnxruntime-web in a page, and times its kernels on WebGPU.
'use strict';
const {Log} = require('./log.js');
const {median} = require('./trace.js');

/**
 * Browsers have dropped a function that old releases call.
 * @param {string[]} warnings gets one if it is called
 */
function restoreAdapterInfo(warnings) {
  const adapter = /** @type {any} */ (globalThis).GPUAdapter?.prototype ?? {};
  adapter.requestAdapterInfo ??= async function() {
    warnings.push('This release calls GPUAdapter.requestAdapterInfo, which this browser no longer has. opscope supplies ' +
                  'it, but your page would not start. Upgrade onnxruntime-web.');
    return this.info;
  };
}

/**
 * Early releases do not show their device.
 * @returns {() => any} gives the one that has been made last
 */
function watchForDevice() {
  const adapter = /** @type {any} */ (globalThis).GPUAdapter?.prototype ?? {};
  const {requestDevice} = adapter;
  /** @type {any} */
  let device;
  adapter.requestDevice = async function(/** @type {object} */ wishes) {
    return device = await requestDevice.call(this, wishes);
  };
  return () => device;
}

/**
 * @param {import('../hosts/serve.js').Host} host
 * @param {string} folder
 * @param {string[]} warnings grows as the package starts
 * @returns {Promise<{ort: any, log: Log}>}
 */
async function loadInPage(host, folder, warnings) {
  restoreAdapterInfo(warnings);
  const log = new Log();
  // The first has the WebGPU provider of the package's default import. Until it came, the second had it.
  await host.loadScript(`${folder}/dist/ort.all.min.js`).catch(() => host.loadScript(`${folder}/dist/ort.webgpu.min.js`));
  const {ort} = /** @type {any} */ (globalThis);
  Object.assign(ort.env.wasm, {wasmPaths: `${folder}/dist/`, numThreads: 1});
  return {ort, log};
}

/** The trace has only the time that it takes to queue a shader. This has the time that it ran. */
class GpuTimer {
  /**
   * @param {any} settings the package's `env.webgpu`
   * @param {any} device
   */
  constructor(settings, device) {
    /** @type {Map<string, number>[]} for each run, by node, in microseconds */
    this.runs = [];
    this.settings = settings;
    this.device = device;
  }

  /**
   * @template T
   * @param {() => Promise<T>} run
   * @returns {Promise<T>}
   */
  async time(run) {
    /** @type {Map<string, number>} */
    const times = new Map();
    const ondata = (/** @type {any} */ {kernelName, startTime, endTime}) =>
      times.set(kernelName, (times.get(kernelName) ?? 0) + (endTime - startTime) / 1000);
    this.settings.profiling = {mode: 'default', ondata};
    const result = await run();
    await this.device.queue.onSubmittedWorkDone();
    this.settings.profiling = {mode: 'off', ondata};
    if (times.size > 0) this.runs.push(times);
    return result;
  }

  /**
   * A copy to the CPU mostly waits for shaders, which have their own times.
   * @param {import('./trace.js').Share} time
   * @returns {number | undefined}
   */
  microsecondsOf({node, kernel}) {
    if (kernel === 'MemcpyToHost') return 0;
    const times = this.runs.flatMap((run) => run.get(node) ?? []);
    return times.length > 0 ? median(times) : undefined;
  }
}

module.exports = {GpuTimer, loadInPage, watchForDevice};
