// Runs the real TensorFlow.js for opscope: node serve.js PROJECT BACKEND THREADS
// It greets, and then answers each request to load or to run a job. opscope ends it after an error.
'use strict';
const {performance} = require('perf_hooks');
const {loadGraphJob} = require('./graph_job.js');
const {loadLibraryJob} = require('./library_job.js');
const {start} = require('./packages.js');
const {Tracer} = require('./tracer.js');
const wire = require('./wire.js');

/** @typedef {{run: (inputs: any[]) => any[] | Promise<any[]>, dispose: () => void}} Job */

/** @type {Tracer | undefined} */
let tracer;

/**
 * @param {any} tf
 * @param {Tracer} trace
 * @param {Job} job
 * @param {import('./wire.js').Message} request
 */
async function run(tf, trace, job, {header, parts}) {
  tf.engine().startScope();
  const inputs = header.inputs.map((/** @type {any} */ entry) => wire.unpack(tf, entry, parts));
  trace.reset();
  const begin = performance.now();
  const tensors = await job.run(inputs);
  const ms = performance.now() - begin;
  const kernels = await trace.times();
  /** @type {Buffer[]} */
  const rest = [];
  const outputs = [];
  for (const tensor of tensors) outputs.push(tensor ? await wire.pack(tensor, rest) : null);
  tf.engine().endScope();
  wire.send({outputs, kernels, ms}, rest);
}

/** Keeps advice that TF.js prints on every run from crowding out the lines that explain a crash. */
function dropRoutineWarnings() {
  const warn = console.warn;
  console.warn = (...words) => {
    if (!/You can use model\.execute\(\)|looks like you are running/i.test(String(words[0]))) warn(...words);
  };
}

async function serve() {
  const [project, backend, threads] = process.argv.slice(2);
  dropRoutineWarnings();
  const packages = await start(project, backend, Number(threads));
  tracer = new Tracer(packages.tf);
  wire.send(packages.greeting);
  /** @type {Map<number, Job>} */
  const jobs = new Map();
  for (;;) {
    const request = wire.receive();
    const job = jobs.get(request.header.run);
    if (job) {
      await run(packages.tf, tracer, job, request);
      continue;
    }
    for (const [id, old] of jobs) {
      if (request.header.keep.includes(id)) continue;
      old.dispose();
      jobs.delete(id);
    }
    const load = request.header.calls ? loadLibraryJob : loadGraphJob;
    jobs.set(request.header.load, await load(packages, tracer, request));
    wire.send({});
  }
}

/** @param {any} error */
function report(error) {
  wire.send({error: String(error && error.message || error), ...tracer && tracer.blamed()});
  process.exit(1);
}

// These come before the handlers of old wasm releases, which print all their source code.
process.on('uncaughtException', report);
process.on('unhandledRejection', report);
serve().catch(report);
