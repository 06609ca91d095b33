// Runs the real TensorFlow.js for opscope, in either host. Its arguments are the backend and the number of threads.
'use strict';
const {loadGraphJob} = require('./graph_job.js');
const {isLayersJob, loadLayersJob} = require('./layers_job.js');
const {loadLibraryJob} = require('./library_job.js');
const {startPackages} = require('./packages.js');
const {pack, unpack} = require('./tensors.js');
const {Tracer} = require('./tracer.js');
const {watchGpu} = require('./gpu.js');

/** @typedef {import('../hosts/serve.js').WireTensor} WireTensor */
/** @typedef {{run: (inputs: any[]) => Promise<any[]>, dispose: () => void}} TfjsJob */

/**
 * @param {any} tf
 * @param {Tracer} tracer
 * @param {TfjsJob} job
 * @param {WireTensor[]} sent
 * @returns {Promise<import('../hosts/serve.js').Result>}
 */
async function run(tf, tracer, job, sent) {
  tf.engine().startScope();
  const inputs = sent.map((tensor) => unpack(tf, tensor));
  tracer.reset();
  const begin = performance.now();
  const tensors = await job.run(inputs);
  // Only reading the values waits for a GPU.
  const outputs = [];
  for (const tensor of tensors) outputs.push(tensor ? await pack(tensor) : null);
  const end = performance.now();
  await tracer.throwFirstRefusal();
  const kernels = await tracer.times();
  const timersMs = performance.now() - end;
  tf.engine().endScope();
  return {outputs, kernels, ms: end - begin, timersMs};
}

/** Keeps advice that TF.js prints on every run from crowding out the lines that explain a crash. */
function dropRoutineWarnings() {
  const warn = console.warn;
  console.warn = (...words) => {
    if (!/You can use model\.execute\(\)|looks like you are running/i.test(String(words[0]))) warn(...words);
  };
}

/**
 * @param {import('../hosts/serve.js').Host} host
 * @returns {Promise<import('../hosts/serve.js').Engine>}
 */
async function start(host) {
  dropRoutineWarnings();
  const packages = await startPackages(host, host.args[0], Number(host.args[1]));
  const gpu = await watchGpu(host, packages.tf);
  const tracer = new Tracer(packages.tf, gpu.catchRefusals);
  return {
    greeting: {...packages.greeting, ...gpu.timing},
    blamed: () => tracer.blamed(),
    async load(source) {
      const loadModelJob = isLayersJob(source) ? loadLayersJob : loadGraphJob;
      const job = await (source.calls ? loadLibraryJob : loadModelJob)(packages, tracer, source);
      return {
        run: (inputs) => gpu.checked(async () => {
          try {
            return await run(packages.tf, tracer, job, inputs);
          } catch (error) {
            // The values that a refused shader left unwritten may be what made a later node throw.
            await tracer.throwFirstRefusal();
            throw error;
          }
        }),
        dispose: () => job.dispose(),
      };
    },
  };
}

module.exports = {start};
