// Prints its own stack as JSON, and blocks on its input in the same statement. For compare-stacks.
const fs = require('fs');

Error.stackTraceLimit = Infinity;
Error.prepareStackTrace = (_, sites) => sites.map((site) => [site.getFunctionName(), site.getFileName(), site.getLineNumber()]);
const report = (stack) => fs.writeSync(1, JSON.stringify(stack) + '\n') && 0;
const block = (stays) => stays && fs.readSync(report(new Error().stack), Buffer.alloc(1)) + process.exit();

function inner(stays, wait) {
  const name = `ünïcödé 名 ${stays}`;
  return wait(stays) + name.length;
}
class Till {
  pay(stays, wait) {
    let sum = 0;
    for (const round of [0, 1])
      sum += inner(stays, wait);
    return sum;
  }
}
function outer(stays) {
  return new Till()
    .pay(stays, block);
}
for (let i = 0; i < Number(process.argv[2]); i++) outer(false);
setTimeout(function later() {
  for (let i = 0; i < Number(process.argv[2]); i++) outer(false);
  [true].forEach(function each(stays) {
    outer(stays);
  });
}, 100);
