// npm run bench [-- NAME...]   prints a table of measurements, and fails if one misses its target.
// Rscript must be on PATH for those that have a peer: docs/performance.md says how to get it.
import { BESIDE_PEERS } from './beside-peers.mjs';
import { rounded } from './measure.mjs';
import { SCALING } from './scaling.mjs';

const measures = new Map(Object.entries({ ...BESIDE_PEERS, ...SCALING }));
const names = process.argv.length > 2 ? process.argv.slice(2) : [...measures.keys()];
const unknown = names.find((name) => !measures.has(name));
if (unknown) {
  console.error(`there is no measurement '${unknown}'; the choices are ${[...measures.keys()].join(', ')}`);
  process.exit(2);
}

console.log('| Name | Result | Target | Measured |\n| --- | --- | --- | --- |');
for (const name of names) {
  const { detail, value, least = -Infinity, most = Infinity } = await measures.get(name)(name);
  const met = value >= least && value <= most;
  const target = most === Infinity ? `≥ ${rounded(least)}` : `≤ ${rounded(most)}`;
  console.log(`| ${name} | ${rounded(value)}${met ? '' : ' (missed)'} | ${target} | ${detail} |`);
  if (!met) {
    process.exitCode = 1;
  }
}
