// node hold_facts.js OPSCOPE_CLI RELEASE...
// Holds `opscope-cli check` against the real cpu and wasm backends, on graphs of one op.
'use strict';
const {execFileSync, spawnSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {cases} = require('./cases.js');
const {modelOf} = require('./one_op_model.js');

/** @typedef {import('./run_cases.js').Outcome} Outcome */
/** @typedef {{verdict: string, findings: {kind: string, kernel?: string, reason: string}[]}} Answer */

const REGISTRY = path.join(__dirname, '../../../../../resources/targets/tfjs/registry.json');
/** Its cpu backend gives the values that the others should. */
const REFERENCE = '4.22.0';
/** @type {{encoding: 'utf8', maxBuffer: number}} */
const CAPTURE = {encoding: 'utf8', maxBuffer: 1 << 28};

/**
 * Installs the release for this user, once, and runs the cases on it.
 * @param {string} release
 * @returns {import('./run_cases.js').Runs}
 */
function runReal(release) {
  const folder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'opscope-tests/tfjs', release);
  const mark = path.join(folder, 'installed');
  if (!fs.existsSync(mark)) {
    const packages = ['core', 'converter', 'backend-cpu', 'backend-wasm'].map((name) => `@tensorflow/tfjs-${name}@${release}`);
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', ...packages]);
    fs.writeFileSync(mark, '');
  }
  return JSON.parse(execFileSync(process.execPath, [path.join(__dirname, 'run_cases.js'), folder], CAPTURE));
}

/** @param {string} folder */
function writeModels(folder) {
  return cases.map((oneOp, index) => {
    const {modelTopology, weightSpecs, weightData} = modelOf(oneOp);
    const weightsManifest = [{paths: [`${index}.bin`], weights: weightSpecs}];
    const file = path.join(folder, `${index}.json`);
    fs.writeFileSync(path.join(folder, `${index}.bin`), new Uint8Array(weightData));
    fs.writeFileSync(file, JSON.stringify({format: 'graph-model', modelTopology, weightsManifest}));
    return file;
  });
}

/**
 * @param {Outcome} real
 * @param {Outcome} reference
 */
function differs({shape, values = []}, reference) {
  const isNear = (/** @type {number} */ value, /** @type {number} */ i) =>
    Math.abs(value - (reference.values ?? [])[i]) <= 1e-3 * (1 + Math.abs(value));
  return !reference.error && (String(shape) !== String(reference.shape) || !values.every(isNear));
}

/**
 * A warning about values is allowed where these values came out right, since most such faults depend on the data.
 * So is `unknown` for a type that the survey cannot try, since TensorFlow has no kernel to give the answer.
 * @param {Answer} answer
 * @param {Outcome} real
 * @param {Outcome} reference
 * @returns {string | undefined} what really happened, where the answer does not fit it
 */
function objection({verdict, findings}, real, reference) {
  if (!real.error) {
    if (differs(real, reference)) return verdict === 'suspect' ? undefined : 'wrong values';
    const isUntried = verdict === 'unknown' && findings.every((one) => one.reason.includes('has not seen'));
    return verdict === 'runs' || verdict === 'suspect' || isUntried ? undefined : 'right values';
  }
  const kernel = /Kernel '(\w+)' not registered/.exec(real.error)?.[1];
  if (kernel) return findings.some((one) => one.kind === 'missing-kernel' && one.kernel === kernel) ? undefined : real.error;
  if (real.error.includes('Unknown op')) return findings.some((one) => one.kind === 'unknown-op') ? undefined : real.error;
  const isOverrun = real.error.includes('RuntimeError');
  return verdict === 'fails' || (isOverrun && verdict === 'suspect') ? undefined : real.error;
}

/**
 * @param {Record<string, string[]>} presence
 * @param {string} release
 */
function namesAt(presence, release) {
  const hasReached = (/** @type {string} */ bound) => release.localeCompare(bound, 'en', {numeric: true}) >= 0;
  const holds = (/** @type {string[]} */ [first, end]) => hasReached(first) && !(end && hasReached(end));
  return Object.keys(presence).filter((name) => presence[name].some((range) => holds(range.split('..'))));
}

/**
 * @param {string} cli
 * @param {string[]} models
 * @param {string} release
 * @param {import('./run_cases.js').Runs} runs
 * @param {Outcome[]} reference
 * @returns {string[]} the disagreements
 */
function compare(cli, models, release, runs, reference) {
  const registry = JSON.parse(fs.readFileSync(REGISTRY, 'utf8'));
  return Object.entries(runs).flatMap(([backend, {kernels, outcomes}]) => {
    const target = `tfjs-${backend}@${release}`;
    const listed = namesAt(registry.kernels[backend], release);
    const strays = [...listed, ...kernels].filter((name) => listed.includes(name) !== kernels.includes(name));
    const checked = JSON.parse(spawnSync(cli, ['check', ...models, '--target', target, '--json'], CAPTURE).stdout).models;
    const misjudged = cases.flatMap(({label}, i) => {
      const answer = checked[i].targets[0];
      const really = objection(answer, outcomes[i], reference[i]);
      return really ? [`${target}: ${label}: said ${answer.verdict}, really ${really}`] : [];
    });
    return [...strays.map((name) => `${target}: the registry is wrong about ${name}`), ...misjudged];
  });
}

const [cli, ...releases] = process.argv.slice(2);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'opscope-tfjs-'));
try {
  const models = writeModels(folder);
  const newest = runReal(REFERENCE);
  const disagreements = releases.flatMap((release) =>
    compare(cli, models, release, release === REFERENCE ? newest : runReal(release), newest.cpu.outcomes));
  console.log([...disagreements, `${cases.length} graphs at ${releases}: ${disagreements.length} disagreements`].join('\n'));
  process.exitCode = disagreements.length > 0 ? 1 : 0;
} finally {
  fs.rmSync(folder, {recursive: true});
}
