// Loads the TensorFlow.js packages that npm has installed in a folder.
'use strict';
const {createRequire} = require('node:module');
const path = require('node:path');

/**
 * @param {string} folder the folder that holds node_modules
 * @returns {(name: string) => any} loads a package by its short name, such as "core" or "backend-wasm"
 */
function packagesIn(folder) {
  // Where fetch exists, old releases of the wasm backend hand it a file's path, and fail to start.
  Reflect.deleteProperty(globalThis, 'fetch');
  const load = createRequire(path.resolve(folder, 'index.js'));
  return (name) => load(`@tensorflow/tfjs-${name}`);
}

/**
 * @param {string} backend
 * @returns {string} the short name of its package
 */
function packageOf(backend) {
  return backend === 'tensorflow' ? 'node' : `backend-${backend}`;
}

module.exports = {packagesIn, packageOf};
