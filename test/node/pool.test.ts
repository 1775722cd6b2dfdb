import { expect, test } from 'vitest';
import { createPool } from '../../src/node/threads/pool.ts';

// Vitest fails the run on the uncaught error that such a reply would raise.
test('a reply that is on its way when the pool closes is dropped', async () => {
  const pool = createPool(1);
  await pool.run('forgetCompiled', null);
  const late = pool.run('forgetCompiled', null).catch((error) => error);
  await Promise.resolve();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  await pool.close();
  expect(await late).toBeInstanceOf(Error);
});
