import type { Result } from '../result/result.ts';
import { NODE_HOST } from './run-host.ts';
import { createPool } from './threads/pool.ts';

export interface Renderer {
  render(result: Result): Promise<string>;
}

/** Copying a larger result to another thread costs more than loading the libraries again. */
const MOST_ROWS_COPIED = 20_000;

export const OWN_THREAD_RENDERER: Renderer = { render: (result) => NODE_HOST.perform('renderReport', result) };

function rowsIn(result: Result): number {
  const tables = (result.command === 'run' ? result.points : [result]).flatMap((part) => Object.values(part));
  return tables.reduce((rows: number, table) => rows + (Array.isArray(table) ? table.length : 0), 0);
}

/** Has another thread render the results that are small enough to copy. */
export function rendererVia(elsewhere: Renderer['render']): Renderer {
  return { render: (result) => (rowsIn(result) > MOST_ROWS_COPIED ? OWN_THREAD_RENDERER.render : elsewhere)(result) };
}

/** The charting libraries take longer to load than a small run takes, so a spare thread loads them during `work`. */
export async function withRenderer<Value>(
  threads: number,
  work: (renderer: Renderer) => Promise<Value>,
): Promise<Value> {
  if (threads === 1) {
    return work(OWN_THREAD_RENDERER);
  }
  const pool = createPool(1);
  // Whatever stops the loading stops the rendering too, and is reported from there.
  pool.run('preloadCharts', null).catch(() => {});
  try {
    return await work(rendererVia((result) => pool.run('renderReport', result)));
  } finally {
    await pool.close();
  }
}
