import { NODE_HOST } from '../../src/node/run-host.ts';
import { fitScenario } from '../../src/run/fit.ts';

/** Fits a loaded scenario on this thread, and writes no folder. */
export const fitHere = (scenario, following = {}) =>
  fitScenario(scenario, { host: { ...NODE_HOST, createPool: undefined }, threads: 1, ...following });
