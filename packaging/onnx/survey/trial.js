// Tries models on one real ONNX Runtime: node trial.js DIR cpu|wasm|webgpu JOBS RESULTS
// DIR holds node_modules. JOBS has a job on each line, and RESULTS gains a line for each, so that after a crash the
// caller can tell which job it was.
'use strict';
const {spawn} = require('child_process');
const {randomUUID} = require('crypto');
const {once} = require('events');
const fs = require('fs');
const http = require('http');
const os = require('os');
const path = require('path');
const {text} = require('stream/consumers');

/** @typedef {{name: string, type: string, dims: number[], data: string}} Feed */
/** @typedef {{model: string, optimise: boolean, feeds: Feed[] | null, fetch: string[] | null}} Job */
/** @typedef {{stage: string, error?: string, outputs?: Record<string, number[]>}} Outcome */
/** @typedef {Outcome & {placed?: string[], neededShim?: boolean}} Result */

const BROWSER_FLAGS = [
  '--headless', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader', '--disable-gpu-watchdog', '--remote-debugging-pipe',
];

/**
 * Loads the model, and runs it if the job has feeds. This also runs in the page, so it uses nothing from outside.
 * @param {any} ort
 * @param {string} provider
 * @param {Job} job
 * @param {string} [file] holds the model, where it is to be loaded by its path
 * @returns {Promise<Result>}
 */
async function attempt(ort, provider, job, file) {
  /** @type {Record<string, any>} */
  const arrays = {
    float32: Float32Array, float64: Float64Array, float16: Uint16Array, bool: Uint8Array, int8: Int8Array,
    uint8: Uint8Array, int16: Int16Array, uint16: Uint16Array, int32: Int32Array, uint32: Uint32Array,
    int64: BigInt64Array, uint64: BigUint64Array,
  };
  const bytesOf = (/** @type {string} */ base64) => {
    const binary = atob(base64);
    return new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  };
  let stage = 'load';
  let session;
  try {
    session = await ort.InferenceSession.create(file ?? bytesOf(job.model), {
      executionProviders: [provider], intraOpNumThreads: 1, graphOptimizationLevel: job.optimise ? 'all' : 'disabled',
      logSeverityLevel: provider === 'webgpu' ? 0 : 4, enableCpuMemArena: false,
    });
    if (!job.feeds) return {stage: 'loaded'};
    stage = 'run';
    const feeds = Object.fromEntries(job.feeds.map(({name, type, dims, data}) => [
      name, new ort.Tensor(type, type === 'string' ? JSON.parse(data) : new arrays[type](bytesOf(data).buffer), dims)]));
    const results = await session.run(feeds, job.fetch ?? session.outputNames, {logSeverityLevel: 4});
    const numbers = Object.entries(results).filter(([, {type}]) => type !== 'float16' && type !== 'string');
    const firstOf = (/** @type {any} */ tensor) => Array.from(tensor.data.slice(0, 64), Number);
    return {stage: 'ran', outputs: Object.fromEntries(numbers.map(([name, tensor]) => [name, firstOf(tensor)]))};
  } catch (error) {
    return {stage, error: String(/** @type {any} */ (error)?.message ?? error).slice(0, 900)};
  } finally {
    await (session?.release ? session.release() : session?.handler.dispose())?.catch(() => {});
  }
}

/**
 * @param {string} dir
 * @param {string} provider
 * @param {Job[]} jobs
 * @param {(result: Result) => void} record
 */
async function tryInNode(dir, provider, jobs, record) {
  Reflect.deleteProperty(globalThis, 'fetch');  // old wasm releases hand a file's path to it
  const name = provider === 'cpu' ? 'onnxruntime-node' : 'onnxruntime-web';
  const ort = require(require.resolve(name, {paths: [dir]}));
  ort.env.wasm.numThreads = 1;
  ort.env.logLevel = 'fatal';
  // The native 1.14 and 1.15 ignore the options of a model that is given as bytes.
  const file = provider === 'cpu' ? `${process.argv[4]}.onnx` : undefined;
  for (const job of jobs) {
    if (file) fs.writeFileSync(file, job.model, 'base64');
    const result = await attempt(ort, provider, job, file);
    record(result);
    if (/Aborted|out of bounds|unreachable|null function/.test(result.error ?? '') && provider !== 'cpu') return;
    // Old native releases free a session only when it is collected, which is done between turns of the loop.
    await new Promise(setImmediate);
  }
}

/**
 * Runs in the page. The log says where each node was placed.
 * @param {any} ort
 * @param {typeof attempt} attemptOne
 */
async function tryInPage(ort, attemptOne) {
  Object.assign(ort.env.wasm, {numThreads: 1, wasmPaths: new URL('.', Reflect.get(globalThis, 'location').href).href});
  ort.env.logLevel = 'error';
  // Some releases start only with this method, which browsers have dropped.
  let neededShim = false;
  Reflect.get(globalThis, 'GPUAdapter').prototype.requestAdapterInfo ??= async function() {
    neededShim = true;
    return this.info;
  };
  /** @type {string[]} */
  let placed = [];
  console.log = console.warn = console.error = line => {
    const found = /VerifyEachNodeIsAssignedToAnEp\] +(.*)/.exec(String(line));
    if (found) placed.push(found[1]);
  };
  /** @type {Result[]} */
  const results = [];
  const send = () => fetch('results', {method: 'POST', body: JSON.stringify(results.splice(0))});
  for (const job of /** @type {Job[]} */ (await (await fetch('jobs')).json())) {
    placed = [];
    const result = await attemptOne(ort, 'webgpu', job);
    results.push({...result, placed, neededShim});
    if (job.feeds || results.length === 200) await send();
    if (result.stage === 'run' || /Aborted|out of bounds|unreachable/.test(result.error ?? '')) break;  // it stays broken
  }
  await send();
  await fetch('end');
}

/**
 * @param {string} dir
 * @param {Job[]} jobs
 * @param {(result: Result) => void} record
 */
async function tryInBrowser(dir, jobs, record) {
  const dist = path.join(dir, 'node_modules/onnxruntime-web/dist');
  const files = fs.readdirSync(dist);
  const bundle = files.includes('ort.all.min.js') ? 'ort.all.min.js' : 'ort.webgpu.min.js';
  const made = new Map([
    ['page.html', `<!doctype html><script src="${bundle}"></script><script>(${tryInPage})(ort, ${attempt})</script>`],
    ['jobs', JSON.stringify(jobs)],
  ]);
  const types = new Map([['.html', 'text/html; charset=utf-8'], ['.wasm', 'application/wasm']]);
  const root = `/${randomUUID()}/`;
  const server = http.createServer(async (request, response) => {
    if (!request.url?.startsWith(root)) return response.writeHead(404).end();
    const name = request.url.slice(root.length);
    silence.refresh();
    if (name === 'results') JSON.parse(await text(request)).forEach(record);
    response.setHeader('Content-Type', types.get(path.extname(name)) ?? 'text/javascript');
    response.end(files.includes(name) ? fs.readFileSync(path.join(dist, name)) : made.get(name));
    if (name === 'end') browser.kill();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const {port} = /** @type {import('net').AddressInfo} */ (server.address());
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'ort-survey-'));
  const flags = [...BROWSER_FLAGS, `--user-data-dir=${profile}`, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  const browser = spawn('chromium', [...flags, `http://127.0.0.1:${port}${root}page.html`],
                        {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
  const silence = setTimeout(() => browser.kill(), 60_000);
  await once(browser, 'close');
  fs.rmSync(profile, {recursive: true, force: true, maxRetries: 10});
}

async function main() {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const [dir, provider, jobsFile, resultsFile] = process.argv.slice(2);
  const jobs = fs.readFileSync(jobsFile, 'utf8').trim().split('\n').map(line => JSON.parse(line));
  const results = fs.openSync(resultsFile, 'w');
  const record = (/** @type {Result} */ result) => void fs.writeSync(results, JSON.stringify(result) + '\n');
  await (provider === 'webgpu' ? tryInBrowser(dir, jobs, record) : tryInNode(dir, provider, jobs, record));
  process.exit(0);
}

main();
