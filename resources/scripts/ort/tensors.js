// Turns the tensors of the pipe into ONNX Runtime's, and back. The two name their types alike.
'use strict';
const wire = require('../hosts/wire.js');

/** @typedef {import('../hosts/serve.js').WireTensor} WireTensor */

/** @type {Record<string, any>} */
const ARRAYS = {
  bool: Uint8Array, float16: Uint16Array, float32: Float32Array, float64: Float64Array,
  int8: Int8Array, int16: Int16Array, int32: Int32Array, int64: BigInt64Array,
  uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, uint64: BigUint64Array,
};
const SIZE_BYTES = 4;

/**
 * @param {string} dtype
 * @returns {Error}
 */
function unpassable(dtype) {
  return new Error(`no ${dtype} tensor can be passed to or from JavaScript. Cast it inside the model`);
}

/**
 * @param {Uint8Array} bytes
 * @returns {string[]}
 */
function unpackStrings(bytes) {
  const strings = [];
  const view = new DataView(bytes.buffer);
  for (let at = 0; at < bytes.length;) {
    const start = at + SIZE_BYTES;
    at = start + view.getUint32(at, true);
    strings.push(new TextDecoder().decode(bytes.subarray(start, at)));
  }
  return strings;
}

/**
 * @param {any} ort
 * @param {WireTensor} tensor
 * @returns {any}
 */
function toOrt(ort, {dtype, shape, bytes}) {
  if (dtype === 'string') return new ort.Tensor(dtype, unpackStrings(bytes), shape);
  if (!ARRAYS[dtype]) throw unpassable(dtype);
  try {
    return new ort.Tensor(dtype, new ARRAYS[dtype](bytes.buffer), shape);
  } catch (error) {
    // Some releases insist on the host's own array for float16, where it has one.
    const {Float16Array} = /** @type {any} */ (globalThis);
    if (dtype !== 'float16' || !Float16Array) throw error;
    return new ort.Tensor(dtype, new Float16Array(bytes.buffer), shape);
  }
}

/**
 * @param {{type: string, dims: number[], data: any}} tensor
 * @returns {WireTensor}
 */
function fromOrt({type, dims, data}) {
  if (type === 'string') {
    const strings = [...data].map((text) => new TextEncoder().encode(text));
    return {dtype: type, shape: dims, bytes: wire.concat(strings.flatMap((text) => [wire.numbers([text.length]), text]))};
  }
  if (!ARRAYS[type]) throw unpassable(type);
  return {dtype: type, shape: dims, bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength)};
}

module.exports = {fromOrt, toOrt};
