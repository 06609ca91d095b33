// Usage: node compare_kernels.js PACKAGES BACKEND KERNELS_JS
// Holds kernels.js, on one backend, against the cpu backend's own kernels. Prints a line of JSON.
'use strict';
const {createRequire} = require('module');
const path = require('path');

const [packages, backend, script] = process.argv.slice(2);
const load = createRequire(path.resolve(packages, 'index.js'));
const tf = load('@tensorflow/tfjs-core');
load('@tensorflow/tfjs-backend-cpu');
load(backend === 'tensorflow' ? '@tensorflow/tfjs-node' : `@tensorflow/tfjs-backend-${backend}`);

/** @returns {number[]} the shapes and values of all the cases, end to end */
function results() {
  const pixels = Array.from({length: 7 * 9 * 3}, (_, i) => (i * 7919) % 251);
  const image = tf.tensor4d(pixels, [1, 7, 9, 3]);
  const all = [tf.image.flipLeftRight(image), tf.image.rotateWithOffset(image, 0.7, [1, 2, 3], [0.4, 0.6])];
  const matrix = tf.tensor2d([[1.713, 0.431, -5.27, -0.377, 1.619, -2.13, 0.011, 0.007]]);
  for (const interpolation of ['nearest', 'bilinear']) {
    for (const mode of ['constant', 'reflect', 'wrap', 'nearest']) {
      all.push(tf.image.transform(image, matrix, interpolation, mode, 5, [8, 11]));
    }
  }
  return all.flatMap((tensor) => [...tensor.shape, ...tensor.dataSync()]);
}

async function main() {
  await tf.setBackend('cpu');
  const expected = results();
  for (const kernel of ['FlipLeftRight', 'RotateWithOffset', 'Transform']) {
    if (tf.getKernel(kernel, backend)) tf.unregisterKernel(kernel, backend);
  }
  const added = require(path.resolve(script)).register(tf);
  await tf.setBackend(backend);
  const actual = results();
  const difference = Math.max(...expected.map((value, i) => Math.abs(value - actual[i])));
  console.log(JSON.stringify({added, difference}));
}

main();
