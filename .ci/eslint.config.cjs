'use strict';
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    languageOptions: {sourceType: 'commonjs', globals: globals.node},
    rules: {'eqeqeq': ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error', 'max-lines-per-function': ['error', 80]},
  },
];
