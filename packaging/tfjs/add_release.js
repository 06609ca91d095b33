// node packaging/tfjs/add_release.js FOLDER [REGISTRY]
// Adds the release of TensorFlow.js that npm has installed in FOLDER to the registry of kernels and graph ops.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const {packagesIn, packageOf} = require('./installed.js');

/** @typedef {Record<string, string[]>} Presence by name, ranges such as "3.8.0" or "3.0.0..3.5.0" */

/**
 * Reads the kernels' sources, since three of the five backends start only with a GPU or a native library.
 * @param {string} dist a backend's dist folder
 * @param {Record<string, unknown>} core holds the constants that the sources name kernels by
 * @returns {string[]}
 */
function kernelsIn(dist, core) {
  const registered = fs.readFileSync(path.join(dist, 'register_all_kernels.js'), 'utf8');
  const files = [...registered.matchAll(/['"]\.\/(kernels\/\w+)['"]/g)].map((match) => path.join(dist, `${match[1]}.js`));
  return files.map((file) => {
    const source = fs.readFileSync(file, 'utf8');
    const named = /(?:kernelName: |= create\w+KernelConfig\()(?:'(\w+)'|(?:\w+\.)?([A-Z_]\w*))/.exec(source);
    const kernel = named && (named[1] ?? core[named[2]]);
    if (typeof kernel !== 'string') throw new Error(`${file} does not name its kernel in a way that this script knows.`);
    return kernel;
  });
}

/**
 * @param {string} dist the converter's dist folder
 * @returns {string[]}
 */
function graphOpsIn(dist) {
  const mapper = fs.readFileSync(path.join(dist, 'operations/operation_mapper.js'), 'utf8');
  return [...mapper.matchAll(/from '\.\/(op_list\/\w+)'/g)].flatMap((list) => {
    const source = fs.readFileSync(path.join(dist, 'operations', `${list[1]}.js`), 'utf8');
    return [...source.matchAll(/'tfOpName': '(\w+)'/g)].map((match) => match[1]);
  });
}

/**
 * Opens a range for each name that is new, and closes that of each name that is gone.
 * @param {Presence} presence
 * @param {string[]} names
 * @param {string} release
 */
function extend(presence, names, release) {
  for (const name of new Set([...Object.keys(presence), ...names])) {
    const ranges = presence[name] ??= [];
    const isOpen = ranges.length > 0 && !ranges[ranges.length - 1].includes('..');
    if (isOpen === names.includes(name)) continue;
    if (isOpen) ranges[ranges.length - 1] += `..${release}`;
    else ranges.push(release);
    console.log(`  ${isOpen ? '-' : '+'} ${name}`);
  }
}

/**
 * One release or name a line, so that a change reads well.
 * @param {unknown} registry
 */
function textOf(registry) {
  const oneLine = (/** @type {string} */ text) => text.replace(/(?<=[[{])\n */, '').replace(/\n *(?=[\]}])/, '').replace(/\n */g, ' ');
  return `${JSON.stringify(registry, null, 1).replace(/\[\n[^[\]{}]*\]|\{\n *"release"[^}]*\}/g, oneLine)}\n`;
}

/**
 * @param {string} folder
 * @param {string} file
 */
function addRelease(folder, file) {
  const registry = JSON.parse(fs.readFileSync(file, 'utf8'));
  const core = packagesIn(folder)('core');
  const release = core.version_core;
  const newest = registry.releases.at(-1).release;
  if (release.localeCompare(newest, 'en', {numeric: true}) <= 0) {
    throw new Error(`${release} is not newer than ${newest}, the newest in ${file}.`);
  }
  const distOf = (/** @type {string} */ name) => {
    const root = path.join(folder, 'node_modules/@tensorflow', `tfjs-${name}`);
    const manifest = path.join(root, 'package.json');
    if (!fs.existsSync(manifest) || JSON.parse(fs.readFileSync(manifest, 'utf8')).version !== release) {
      throw new Error(`Install @tensorflow/tfjs-${name}@${release} in ${folder} too.`);
    }
    return path.join(root, 'dist');
  };
  console.log('graph ops');
  extend(registry.graph_ops, graphOpsIn(distOf('converter')), release);
  for (const backend of registry.backends) {
    console.log(backend);
    extend(registry.kernels[backend], kernelsIn(distOf(packageOf(backend)), core), release);
  }
  registry.releases.push({release, source: `the npm packages @tensorflow/tfjs-* at ${release}`});
  fs.writeFileSync(file, textOf(registry));
}

const [folder, file = path.join(__dirname, '../../resources/targets/tfjs/registry.json')] = process.argv.slice(2);
try {
  if (!folder) throw new Error('Usage: node add_release.js FOLDER [REGISTRY]');
  addRelease(folder, file);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
