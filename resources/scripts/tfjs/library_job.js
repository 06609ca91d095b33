// Runs the image ops around a pipeline's models by the calls that the handpose package makes.
'use strict';
const {unpack} = require('./tensors.js');

/** @typedef {any} Tf */
/** @typedef {any} Tensor */

/** @type {(tensor: Tensor) => number[]} */
const list = (tensor) => Array.from(tensor.dataSync());
/** @type {(tensor: Tensor) => number} */
const number = (tensor) => tensor.dataSync()[0];

/** @type {Record<string, (tf: Tf, inputs: Tensor[], settings: any) => Tensor>} */
const OPS = {
  Cast: (tf, [x], settings) => tf.cast(x, settings.DstT),
  RealDiv: (tf, [a, b]) => tf.div(a, b),
  Sub: (tf, [a, b]) => tf.sub(a, b),
  Mul: (tf, [a, b]) => tf.mul(a, b),
  ResizeBilinear: (tf, [image, size], settings) =>
    tf.image.resizeBilinear(image, list(size), settings.align_corners, settings.half_pixel_centers),
  RotateWithOffset: (tf, [image, radians, center], settings) =>
    tf.image.rotateWithOffset(image, number(radians), settings.fillValue, list(center)),
  CropAndResize: (tf, [image, boxes, indices, size], settings) =>
    tf.image.cropAndResize(image, boxes, indices, list(size), settings.method, settings.extrapolation_value),
  NonMaxSuppressionV3: (tf, [boxes, scores, ...limits], settings) => {
    const chosen = tf.image.nonMaxSuppression(boxes, scores, ...limits.map(number));
    if (!settings.pad_to_max_output_size) return chosen;
    const padded = new Int32Array(number(limits[0]));
    padded.set(chosen.dataSync());
    return tf.tensor(padded);
  },
};

/**
 * @param {{tf: Tf}} packages
 * @param {import('./tracer.js').Tracer} tracer
 * @param {import('../hosts/serve.js').JobSource} source
 * @returns {{run: (inputs: Tensor[]) => Promise<Tensor[]>, dispose: () => void}}
 */
function loadLibraryJob({tf}, tracer, {calls = [], feeds, fetches}) {
  const constants = new Map(calls.flatMap(({name, value}) => value ? [[name, unpack(tf, value)]] : []));
  return {
    async run(inputs) {
      const values = new Map(constants);
      feeds.forEach(({node}, i) => values.set(node, inputs[i]));
      for (const {name, op, inputs: operands, settings} of calls.filter((call) => !values.has(call.name))) {
        // Its kernel reads the values at once, which WebGPU cannot do well.
        if (op === 'NonMaxSuppressionV3') await Promise.all(operands.map((operand) => values.get(operand).data()));
        tracer.enter({node: name});
        if (!OPS[op]) throw new Error(`opscope cannot run ${op} on TensorFlow.js`);
        values.set(name, OPS[op](tf, operands.map((operand) => values.get(operand)), settings));
        tracer.leave();
      }
      return fetches.map(({node}) => values.get(node));
    },
    dispose: () => tf.dispose([...constants.values()]),
  };
}

module.exports = {loadLibraryJob};
