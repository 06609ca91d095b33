// Answers opscope's requests with a framework's script, alike in Node and in a page. The script exports `start`, which
// takes a Host and gives an Engine. It uses no module of Node's where it is to run in a page.
'use strict';
const wire = require('./wire.js');

/**
 * @typedef {object} Host
 * @property {boolean} isBrowser
 * @property {string[]} args the launch's arguments
 * @property {(name: string, bundles?: string[]) => {folder: string, version: string}} locate finds a package of the
 *     project, or else of `bundles`, each of which may depend on the next. In a page, `folder` is a URL.
 * @property {(file: string) => Promise<void>} loadScript runs a classic script, which defines globals
 * @property {(error: unknown) => void} fail reports what cannot be thrown, such as a lost device, and ends the host
 * @property {string[]} printed a page's last lines on the console
 */
/** @typedef {{dtype: string, shape: number[], bytes: Uint8Array}} WireTensor `bytes` fills its buffer when received. */
/** @typedef {{node: string, index: number, isRequired: boolean}} Port */
/** @typedef {{function?: string, node?: string}} Place */
/** @typedef {{name: string, op: string, inputs: string[], settings: any, value?: WireTensor}} Call */
/** @typedef {{name: string, bytes: Uint8Array}} WireFile */
/** @typedef {{files: WireFile[], calls?: Call[], feeds: Port[], fetches: Port[], mayFuse?: boolean}} JobSource */
/**
 * @typedef {object} Result
 * @property {(WireTensor | null)[]} outputs
 * @property {(Place & {kernel: string, ms: number, isFallback?: boolean})[]} kernels
 * @property {number} ms how long the runtime executed
 * @property {number} [timersMs] how long its timers then took to answer, which is left out of the total
 */
/** @typedef {{run: (inputs: WireTensor[]) => Promise<Result>, dispose: () => void}} Job */
/** @typedef {{renderer?: string, isSoftware?: boolean, isTotalOnly?: boolean}} Timing as in core/runtime/runner.hpp */
/**
 * @typedef {object} Engine
 * @property {{release: string, kernels: string[], warnings: string[]} & Timing} greeting
 * @property {(source: JobSource) => Promise<Job>} load
 * @property {() => Place} [blamed] where the error that has just been thrown came from
 */
/** @typedef {{receive: () => Promise<wire.Message>, send: (pieces: Uint8Array[]) => void | Promise<void>}} Channel */

/** @type {Engine | undefined} */
let engine;

/**
 * @param {{dtype: string, shape: number[], part: number}} entry
 * @param {Uint8Array[]} parts
 * @returns {WireTensor}
 */
function tensorOf({dtype, shape, part}, parts) {
  return {dtype, shape, bytes: parts[part]};
}

/**
 * @param {wire.Message} request
 * @returns {JobSource}
 */
function sourceOf({header: {files = [], calls, feeds, fetches, mayFuse}, parts}) {
  return {
    files: files.map((/** @type {any} */ {name, part}) => ({name, bytes: parts[part]})),
    calls: calls?.map((/** @type {any} */ call) => ({...call, value: call.value && tensorOf(call.value, parts)})),
    feeds,
    fetches,
    mayFuse,
  };
}

/**
 * @param {Job} job
 * @param {wire.Message} request
 * @returns {Promise<Uint8Array[]>}
 */
async function run(job, {header, parts}) {
  const result = await job.run(header.inputs.map((/** @type {any} */ entry) => tensorOf(entry, parts)));
  /** @type {Uint8Array[]} */
  const rest = [];
  const outputs = result.outputs.map((tensor) =>
    tensor && {dtype: tensor.dtype, shape: tensor.shape, part: rest.push(tensor.bytes)});
  return wire.encode({...result, outputs}, rest);
}

/**
 * Greets, and then answers each request to load or to run a job. It ends only by throwing.
 * @param {{start: (host: Host) => Promise<Engine>}} script
 * @param {Host} host
 * @param {Channel} channel
 */
async function serve(script, host, channel) {
  engine = await script.start(host);
  await channel.send(wire.encode(engine.greeting));
  /** @type {Map<number, Job>} */
  const jobs = new Map();
  for (;;) {
    const request = await channel.receive();
    const job = jobs.get(request.header.run);
    if (job) {
      await channel.send(await run(job, request));
      continue;
    }
    for (const [id, old] of jobs) {
      if (request.header.keep.includes(id)) continue;
      old.dispose();
      jobs.delete(id);
    }
    jobs.set(request.header.load, await engine.load(sourceOf(request)));
    await channel.send(wire.encode({}));
  }
}

/**
 * @param {any} error
 * @returns {{error: string, isHostFault: boolean} & Place} the header of the last answer
 */
function failureOf(error) {
  return {error: String(error?.message || error), isHostFault: Boolean(error?.isHostFault), ...engine?.blamed?.()};
}

module.exports = {failureOf, serve};
