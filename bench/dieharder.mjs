// Feeds dieharder the uniform draws of src/numerics/random.ts, in each order in which a simulation reads them, and prints
// its lines of results. The quick tests run on every order first; the whole battery takes hours.
// Usage: npx esbuild bench/dieharder.mjs --bundle --platform=node --format=esm | node --input-type=module - [ORDER...]
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { branch, createRandom, streamAt, uniformAt } from '../src/numerics/random.ts';

/** By dieharder's numbers. It marks its test 14 "Do Not Use". */
const QUICK_TESTS = [0, 3, 4, 8, 9, 10, 11, 12, 15, 16, 100, 101, 102];
const SLOW_TESTS = [1, 2, 13, 5, 6, 7, 204, 205, 206, 207, 208, 209, 17, 200, 201, 202, 203];
/** The tests that take a size of tuple, with the first and last sizes that `dieharder -a` gives them. */
const TUPLES = { 200: [1, 12], 201: [2, 5], 202: [2, 5], 203: [0, 32] };

const residuals = (seed) => streamAt(seed, 'group', 'active', 'observation', 'y');
const base = residuals(1);

/** The records of one subject after another, and then those of the next replicate. */
function replicatesOf(subjects, records) {
  let stream;
  return (draw) => {
    const cell = draw % (subjects * records);
    stream = cell === 0 ? branch(base, draw / (subjects * records)) : stream;
    return uniformAt(stream, Math.floor(cell / records), cell % records);
  };
}

/** Each makes a function that gives draw 0, 1, 2 and so on. */
const ORDERS = {
  trials: () => replicatesOf(100, 12),
  columns: () => {
    const random = createRandom(branch(base, 0));
    return () => random.uniform();
  },
  subjects: () => replicatesOf(1e6, 1),
  replicates: () => (draw) => uniformAt(branch(base, draw % 1e9), Math.floor(draw / 1e9), 0),
  branches: () => (draw) => uniformAt(branch(branch(base, Math.floor(draw / 16)), draw % 16), 0, 0),
  seeds: () => (draw) => uniformAt(branch(residuals(draw), 0), 0, 0),
};

/** A uniform draw is (bits + ½) / 2³², so this gives back its bits exactly. */
function* bitsOf(uniform) {
  for (let draw = 0; ; ) {
    const words = new Uint32Array(16384);
    for (let at = 0; at < words.length; at++) {
      words[at] = uniform(draw++) * 2 ** 32;
    }
    yield Buffer.from(words.buffer);
  }
}

/** `-g 200` reads the standard input, and `-Y 1 -k 2` adds samples to a weak result until it passes or fails. */
async function runTest(order, options) {
  const child = spawn('dieharder', ['-g', 200, '-Y', 1, '-k', 2, ...options], { stdio: ['pipe', 'pipe', 'inherit'] });
  // The stream has no end, so the pipe breaks when the test is done.
  pipeline(bitsOf(ORDERS[order]()), child.stdin).catch(() => {});
  const lines = (await text(child.stdout)).match(/^.*(PASSED|WEAK|FAILED)/gm);
  if (!lines) {
    throw new Error(`dieharder ${options.join(' ')} gave no result`);
  }
  console.log(lines.map((line) => `${order.padEnd(10)}|${line}`).join('\n'));
}

function optionsOf(test) {
  if (!TUPLES[test]) {
    return [['-d', test]];
  }
  const [first, last] = TUPLES[test];
  return Array.from({ length: last - first + 1 }, (_, step) => ['-d', test, '-n', first + step]);
}

const orders = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ORDERS);
// A seed takes far longer than a draw, so that order waits until the others have had every test.
const [fast, slow] = [orders.filter((order) => order !== 'seeds'), orders.filter((order) => order === 'seeds')];
for (const [tests, chosen] of [
  [QUICK_TESTS, fast],
  [QUICK_TESTS, slow],
  [SLOW_TESTS, fast],
  [SLOW_TESTS, slow],
]) {
  for (const options of tests.flatMap(optionsOf)) {
    for (const order of chosen) {
      await runTest(order, options);
    }
  }
}
