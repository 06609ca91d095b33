// Image kernels that some TensorFlow.js backends lack, made of ops that all of them have. Written by opscope, under
// the MIT licence. Load it after the backend, and before the library that needs it:
//
//   const {register} = require('./kernels.js');
//   register(tf);
'use strict';

/** @typedef {any} Tf TensorFlow.js: tfjs-core, tfjs or tfjs-node. */
/** @typedef {any} Tensor */

/**
 * The column and the row of each pixel, as floats of shapes [1, 1, width] and [1, height, 1].
 * @param {Tf} tf
 * @param {number} height
 * @param {number} width
 * @returns {Tensor[]}
 */
function pixelGrid(tf, height, width) {
  return [tf.reshape(tf.range(0, width), [1, 1, width]), tf.reshape(tf.range(0, height), [1, height, 1])];
}

/**
 * The pixels at whole coordinates of shape [1 or batch, height, width]. Those outside the image are `fill`.
 * @param {Tf} tf
 * @param {Tensor} image float32, [batch, height, width, channels]
 * @param {Tensor} x
 * @param {Tensor} y
 * @param {Tensor} fill a scalar, or a value for each channel
 * @returns {Tensor}
 */
function pixelsAt(tf, image, x, y, fill) {
  const [batch, height, width, channels] = image.shape;
  const column = tf.clipByValue(x, 0, width - 1);
  const row = tf.clipByValue(y, 0, height - 1);
  const inside = tf.expandDims(tf.cast(tf.logicalAnd(tf.equal(column, x), tf.equal(row, y)), 'float32'), 3);
  const rowInBatch = tf.add(row, tf.reshape(tf.range(0, batch * height, height), [batch, 1, 1]));
  const columnInBatch = tf.add(column, tf.zerosLike(rowInBatch));
  // In int32, since floats cannot count the pixels of a large image.
  const index = tf.add(tf.mul(tf.cast(rowInBatch, 'int32'), tf.scalar(width, 'int32')), tf.cast(columnInBatch, 'int32'));
  const gathered = tf.gather(tf.reshape(image, [-1, channels]), tf.reshape(index, [-1]));
  return tf.add(tf.mul(tf.reshape(gathered, [...index.shape, channels]), inside), tf.mul(fill, tf.sub(1, inside)));
}

/** @type {typeof pixelsAt} */
function nearest(tf, image, x, y, fill) {
  return pixelsAt(tf, image, tf.floor(tf.add(x, 0.5)), tf.floor(tf.add(y, 0.5)), fill);
}

/** @type {typeof pixelsAt} */
function bilinear(tf, image, x, y, fill) {
  const left = tf.floor(x);
  const top = tf.floor(y);
  /** @type {(from: Tensor, to: Tensor, share: Tensor) => Tensor} */
  const blend = (from, to, share) => tf.add(from, tf.mul(tf.sub(to, from), tf.expandDims(share, 3)));
  /** @type {(row: Tensor) => Tensor} */
  const along = (row) =>
    blend(pixelsAt(tf, image, left, row, fill), pixelsAt(tf, image, tf.add(left, 1), row, fill), tf.sub(x, left));
  return blend(along(top), along(tf.add(top, 1)), tf.sub(y, top));
}

/**
 * Brings coordinates into the image by one of TensorFlow's fill modes.
 * @param {Tf} tf
 * @param {Tensor} at
 * @param {number} size
 * @param {string} mode
 * @returns {Tensor}
 */
function intoImage(tf, at, size, mode) {
  if (mode === 'reflect') {
    const inPeriod = tf.sub(at, tf.mul(tf.floor(tf.div(at, 2 * size)), 2 * size));
    return tf.clipByValue(tf.minimum(inPeriod, tf.sub(2 * size - 1, inPeriod)), 0, size - 1);
  }
  if (mode === 'wrap') {
    // TensorFlow counts the periods in steps of size - 1.
    const periods = tf.floor(tf.div(at, Math.max(size - 1, 1)));
    const isOutside = tf.cast(tf.notEqual(tf.clipByValue(at, 0, size - 1), at), 'float32');
    return tf.clipByValue(tf.sub(at, tf.mul(tf.mul(periods, isOutside), size)), 0, size - 1);
  }
  return mode === 'nearest' ? tf.clipByValue(at, 0, size - 1) : at;
}

/** @type {Record<string, (tf: Tf, inputs: Record<string, Tensor>, attrs: Record<string, any>) => Tensor>} */
const KERNELS = {
  FlipLeftRight(tf, {image}) {
    return tf.reverse(image, 2);
  },

  RotateWithOffset(tf, {image}, {radians, fillValue, center}) {
    const [, height, width, channels] = image.shape;
    const [centreX, centreY] = tf.backend_util.getImageCenter(center, height, width);
    const [column, row] = pixelGrid(tf, height, width);
    const right = tf.sub(column, centreX);
    const down = tf.sub(row, centreY);
    const x = tf.add(tf.sub(tf.mul(right, Math.cos(radians)), tf.mul(down, Math.sin(radians))), centreX);
    const y = tf.add(tf.add(tf.mul(right, Math.sin(radians)), tf.mul(down, Math.cos(radians))), centreY);
    const opaque = 255;
    const fill = typeof fillValue === 'number' ? fillValue : [...fillValue, opaque].slice(0, channels);
    return nearest(tf, tf.cast(image, 'float32'), x, y, tf.tensor(fill));
  },

  Transform(tf, {image, transforms}, {interpolation, fillMode, fillValue, outputShape}) {
    const [, height, width] = image.shape;
    const [outHeight, outWidth] = outputShape || [height, width];
    const [column, row] = pixelGrid(tf, outHeight, outWidth);
    const m = tf.split(tf.reshape(transforms, [-1, 1, 8]), 8, 2);
    /** @type {(a: Tensor, b: Tensor, c: Tensor) => Tensor} */
    const linear = (a, b, c) => tf.add(tf.add(tf.mul(a, column), tf.mul(b, row)), c);
    const depth = linear(m[6], m[7], 1);
    const x = intoImage(tf, tf.div(linear(m[0], m[1], m[2]), depth), width, fillMode);
    const y = intoImage(tf, tf.div(linear(m[3], m[4], m[5]), depth), height, fillMode);
    const sample = interpolation === 'bilinear' ? bilinear : nearest;
    return sample(tf, tf.cast(image, 'float32'), x, y, tf.scalar(fillValue));
  },
};

/**
 * Gives each backend that is loaded the kernels that it lacks, and leaves its own alone.
 * @param {Tf} tf
 * @returns {string[]} what was registered, as "Transform on tensorflow"
 */
function register(tf) {
  const added = [];
  for (const backendName of Object.keys(tf.engine().registryFactory)) {
    for (const [kernelName, compute] of Object.entries(KERNELS)) {
      if (tf.getKernel(kernelName, backendName)) continue;
      /** @type {(call: {inputs: Record<string, Tensor>, attrs: Record<string, any>}) => Tensor} */
      const kernelFunc = ({inputs, attrs}) => tf.tidy(() => tf.cast(compute(tf, inputs, attrs), inputs.image.dtype));
      tf.registerKernel({kernelName, backendName, kernelFunc});
      added.push(`${kernelName} on ${backendName}`);
    }
  }
  return added;
}

module.exports = {register};
