// What ONNX Runtime's WebAssembly prints: its trace, and the causes of the errors that it throws without one.
'use strict';

const QUOTED_LINES = 6;
/** ONNX Runtime's own exception has a file, a function and its message among so many words. */
const EXCEPTION_WORDS = 20;
/** A standard exception's message follows its size, its capacity and its count of users. */
const MESSAGE_HEAD_BYTES = 12;
const ERROR_PREFIX = /^.*?\[E:onnxruntime[^\]]*\]/;
/** Warnings, and whatever belongs to the trace. */
const NO_CAUSE = /\[[WIV]:onnxruntime|^[[\]{]|Could not write a profile/;

/**
 * @param {Uint8Array} heap
 * @param {number} address
 * @param {number} size
 * @returns {string} empty unless a text of just that size is there
 */
function textAt(heap, address, size) {
  return heap.indexOf(0, address) === address + size ? new TextDecoder().decode(heap.slice(address, address + size)) : '';
}

/** Must be made before the package is loaded, which keeps the functions that it finds. */
class Log {
  constructor() {
    /** @type {string[]} */
    this.lines = [];
    /** @type {WebAssembly.Memory | undefined} */
    this.memory = undefined;
    console.log = console.warn = console.error = (...words) => this.add(words.map(String).join(' '));
    this.watchMemory();
  }

  /** @param {string} text */
  add(text) {
    this.lines.push(...text.split('\n'));
  }

  watchMemory() {
    const instantiate = /** @type {(...args: any[]) => Promise<any>} */ (WebAssembly.instantiate);
    const streaming = /** @type {(...args: any[]) => Promise<any>} */ (WebAssembly.instantiateStreaming);
    const watched = (/** @type {typeof instantiate} */ original) => async (/** @type {any} */ code, imports = {}) => {
      const made = await original(code, imports);
      const values = [(made.instance ?? made).exports, ...Object.values(imports)].flatMap(Object.values);
      this.memory ??= values.find((value) => value instanceof WebAssembly.Memory);
      return made;
    };
    Object.assign(WebAssembly, {instantiate: watched(instantiate), instantiateStreaming: watched(streaming)});
  }

  /**
   * Builds that cannot catch a C++ exception throw its address.
   * @param {number} address
   * @returns {string}
   */
  exceptionAt(address) {
    const buffer = this.memory?.buffer;
    if (!buffer || address % 4 !== 0 || address <= 0 || address + 4 * EXCEPTION_WORDS > buffer.byteLength) return '';
    const heap = new Uint8Array(buffer);
    const words = [...new Uint32Array(buffer, address, EXCEPTION_WORDS)];
    const head = words[1] - MESSAGE_HEAD_BYTES;
    const standard = head > 0 && words[1] < heap.length && textAt(heap, words[1], new DataView(buffer).getUint32(head, true));
    if (standard) return standard;
    // A string starts with the address of its text, and its size.
    const texts = words.slice(0, -1).map((word, i) => textAt(heap, word, words[i + 1]));
    return texts.reduce((longest, text) => text.length > longest.length ? text : longest);
  }

  /**
   * @param {any} error
   * @returns {string}
   */
  explain(error) {
    const isBare = typeof error === 'number';
    const thrown = isBare ? this.exceptionAt(error) : String(error?.message || error);
    // eslint-disable-next-line no-control-regex -- the log is coloured
    const lines = this.lines.map((line) => line.replace(/\x1b\[[\d;]*m/g, '').replace(ERROR_PREFIX, '').trim());
    const causes = lines.filter((line) => line && !NO_CAUSE.test(line) && !thrown.includes(line));
    const text = [thrown, ...causes.slice(0, QUOTED_LINES)].join(' ').replace(/\s+/g, ' ').trim();
    return text || `it threw only the number ${error}. The same release of ort-cpu may give the reason`;
  }

  /**
   * Runs `work`, and throws with the cause where it fails.
   * @template T
   * @param {() => Promise<T>} work
   * @returns {Promise<T>}
   */
  async watch(work) {
    this.lines = [];
    return work().catch((error) => {
      throw error?.isHostFault ? error : new Error(this.explain(error));
    });
  }
}

module.exports = {Log};
