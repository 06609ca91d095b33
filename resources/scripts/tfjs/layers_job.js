// Runs a Layers model with loadLayersModel, and watches its layers at work.
'use strict';

/** @typedef {any} Tensor */
/** @typedef {import('./tracer.js').Tracer} Tracer */
/** @typedef {import('../hosts/serve.js').JobSource} JobSource */
/** @typedef {{node: string, index: number}} Port */
/** @typedef {{name: string, input: Port}} Call a node, with its first input */
/** @typedef {{weights: {name: string, node: string}[], calls: Call[], inputs: Port[], outputs: Port[]}} Wiring */

/** @type {(file: {bytes: Uint8Array}) => any} */
const parsed = ({bytes}) => JSON.parse(new TextDecoder().decode(bytes));

class LayersJob {
  /**
   * @param {any} tf
   * @param {any} model
   * @param {Tracer} tracer
   * @param {JobSource & {wiring: Wiring, weights: Record<string, Tensor>}} source with the weights that are fetched
   */
  constructor(tf, model, tracer, source) {
    this.tf = tf;
    this.model = model;
    this.tracer = tracer;
    this.source = source;
    this.wanted = new Set(source.fetches.map(({node}) => node));
    /** @type {Map<string, Tensor[]>} this run's outputs by node, most of them disposed of */
    this.made = new Map();
    /** @type {Map<string, Tensor[]>} copies of those that are wanted */
    this.kept = new Map();
    /** @type {Map<string, Call[]>} */
    this.callsByPath = new Map();
    for (const call of source.wiring.calls) {
      const path = call.name.replace(/ \(call \d+\)$/, '');
      this.callsByPath.set(path, [...this.callsByPath.get(path) || [], call]);
    }
    this.watch(model, '');
  }

  /**
   * @param {any} model
   * @param {string} prefix
   */
  watch(model, prefix) {
    for (const layer of model.layers) {
      const calls = this.callsByPath.get(prefix + layer.name);
      if (layer.layers) this.watch(layer, `${prefix}${layer.name}/`);
      else if (calls) this.watchLayer(layer, calls);
    }
  }

  /**
   * @param {any} layer
   * @param {Call[]} calls several for a shared layer, which TF.js may make in another order
   */
  watchLayer(layer, calls) {
    const apply = layer.apply.bind(layer);
    layer.apply = (/** @type {any[]} */ ...args) => {
      const [first] = [args[0]].flat();
      const call = calls.length === 1 ? calls[0] : calls.find(({name, input}) =>
        !this.made.has(name) && this.made.get(input.node)?.[input.index]?.dataId === first.dataId);
      this.tracer.enter({node: (call || calls[0]).name});
      const result = apply(...args);
      if (call) this.note(call.name, [result].flat());
      return result;
    };
  }

  /**
   * @param {string} node
   * @param {Tensor[]} tensors
   */
  note(node, tensors) {
    this.made.set(node, tensors);
    if (!this.wanted.has(node)) return;
    this.kept.set(node, this.tracer.muted(() => tensors.map((tensor) => this.tf.keep(this.tf.clone(tensor)))));
  }

  release() {
    this.tf.dispose([...this.kept.values()]);
    this.kept.clear();
    this.made.clear();
  }

  /**
   * @param {Tensor[]} inputs
   * @returns {Promise<(Tensor | undefined)[]>} nothing for a mask, or for a tensor inside a TimeDistributed model
   */
  async run(inputs) {
    const {feeds, fetches, wiring, weights} = this.source;
    this.release();
    feeds.forEach(({node}, i) => this.note(node, [inputs[i]]));
    // Unlike predict, this does not cut the inputs into batches, which would hide what a shared layer is called with.
    const outputs = [this.model.apply(wiring.inputs.map(({node}) => this.made.get(node)?.[0]))].flat();
    this.tracer.leave();
    return fetches.map(({node, index}) =>
      outputs[wiring.outputs.findIndex((output) => output.node === node && output.index === index)] ||
      this.kept.get(node)?.[index] || weights[node]);
  }

  dispose() {
    this.release();
    this.tf.dispose(Object.values(this.source.weights));
    this.model.dispose();
  }
}

/**
 * @param {{tf: any, loadLayers: () => Promise<any>}} packages
 * @param {Tracer} tracer
 * @param {JobSource} source
 * @returns {Promise<LayersJob>}
 */
async function loadLayersJob({tf, loadLayers}, tracer, source) {
  /** @type {Wiring} */
  const wiring = parsed(source.files[1]);
  const weightData = new Uint8Array(source.files[2].bytes).buffer;
  const artifacts = {modelTopology: parsed(source.files[0]), weightSpecs: wiring.weights, weightData};
  tracer.reset();
  const model = await (await loadLayers()).loadLayersModel({load: async () => artifacts});
  const byNode = wiring.weights.map((weight) => ({...weight, name: weight.node}));
  const isFetched = byNode.some(({name}) => source.fetches.some(({node}) => node === name));
  const weights = Object.assign(Object.create(null), isFetched ? tf.io.decodeWeights(weightData, byNode) : {});
  return new LayersJob(tf, model, tracer, {...source, wiring, weights});
}

/** @type {(source: JobSource) => boolean} */
const isLayersJob = (source) => source.files[0]?.name === 'layers.json';

module.exports = {isLayersJob, loadLayersJob};
