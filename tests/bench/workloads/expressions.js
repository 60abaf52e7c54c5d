// A Node.js workload: builds, prints, serialises and evaluates random expression trees.
//
// Usage: node expressions.js CPU_SECONDS
'use strict';
const assert = require('assert');
const util = require('util');

let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const operators = { '+': (a, b) => a + b, '*': (a, b) => (a * b) % 1009, '^': (a, b) => a ^ b };

function build(depth) {
  if (depth === 0 || random(8) === 0) return random(100);
  return { operator: '+*^'[random(3)], operands: Array.from({ length: 2 }, () => build(depth - 1)) };
}

function evaluate(tree) {
  return typeof tree === 'number' ? tree : tree.operands.map(evaluate).reduce(operators[tree.operator]);
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

while (cpuSeconds() < Number(process.argv[2])) {
  const tree = build(9);
  const copy = JSON.parse(JSON.stringify(tree));
  assert.deepStrictEqual(copy, tree);
  assert.strictEqual(evaluate(copy), evaluate(tree));
  assert.ok(util.inspect(tree, { depth: 6 }).match(/\w+/g).sort().length > 0);
}
