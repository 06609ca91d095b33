// Usage: node save_in_tfjs.js NODE_MODULES FOLDER
// Builds the models that standard input describes, saves them as TensorFlow.js does, and prints their answers.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const [modules, folder] = process.argv.slice(2);
const tf = require(path.resolve(modules, '@tensorflow/tfjs'));
tf.env().set('PROD', true);

/**
 * @param {string} name
 * @param {{modelTopology: object, weightSpecs: object[], weightData: ArrayBuffer}} saved
 */
function write(name, saved) {
  const weightsManifest = [{paths: [`${name}.bin`], weights: saved.weightSpecs}];
  const json = {format: 'layers-model', modelTopology: saved.modelTopology, weightsManifest};
  fs.writeFileSync(path.join(folder, `${name}.json`), JSON.stringify(json));
  fs.writeFileSync(path.join(folder, `${name}.bin`), Buffer.from(saved.weightData));
  return {modelArtifactsInfo: {}};
}

/**
 * @param {string} name
 * @param {{model: object, inputs: [number[], string][]}} job
 */
async function answersOf(name, job) {
  const model = await tf.models.modelFromJSON({modelTopology: job.model});
  let seed = 0;
  for (const weight of model.weights) {
    weight.write(tf.randomUniform(weight.shape, weight.name.includes('variance') ? 0.1 : -0.7, 0.7, 'float32', ++seed));
  }
  const outputs = [model.predict(job.inputs.map(([values, type]) => tf.tensor(values, undefined, type)))].flat();
  await model.save(tf.io.withSaveHandler((/** @type {any} */ saved) => write(`tfjs-${name}`, saved)));
  return outputs.map((output) => output.arraySync());
}

async function main() {
  /** @type {Record<string, unknown>} */
  const answers = {};
  for (const [name, job] of Object.entries(JSON.parse(fs.readFileSync(0, 'utf8')))) {
    try {
      answers[name] = await answersOf(name, job);
    } catch (error) {
      console.error(`TensorFlow.js refuses ${name}: ${String(error).split('\n')[0].slice(0, 100)}`);
    }
  }
  process.stdout.write(JSON.stringify(answers));
}

main();
