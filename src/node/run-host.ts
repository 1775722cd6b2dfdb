import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RunHost } from '../run/host.ts';
import { createPerformer } from '../run/tasks.ts';
import { compress } from './compression.ts';
import { memoryAllowed } from './threads/machine.ts';
import { createPool } from './threads/pool.ts';

export const NODE_HOST: RunHost = {
  perform: createPerformer(compress),
  createPool,
  memoryAllowed,
  nextTurn,
};
