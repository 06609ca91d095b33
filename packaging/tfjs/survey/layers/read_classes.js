// Usage: node read_classes.js BUNDLE...
// Prints the classes that each bundle of tfjs-layers registers. The bundles lie in a project that has tfjs-core.
'use strict';
const {createRequire} = require('node:module');

console.warn = () => {};
const lists = process.argv.slice(2).map((bundle) => {
  const load = createRequire(bundle);
  const registry = load('@tensorflow/tfjs-core').serialization.SerializationMap.getMap();
  registry.classNameMap = {};
  load(bundle);
  return Object.keys(registry.classNameMap).filter((name) => !name.includes('>'));
});
process.stdout.write(JSON.stringify(lists));
