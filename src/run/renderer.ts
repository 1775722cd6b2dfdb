import type { Result } from '../result/result.ts';
import { createPool } from './pool.ts';
import { perform } from './tasks.ts';

export interface Renderer {
  render(result: Result): Promise<string>;
}

/** Copying a larger result to another thread costs more than loading the libraries again. */
const MOST_POINTS_COPIED = 2000;

export const MAIN_THREAD_RENDERER: Renderer = { render: (result) => perform('renderReport', result) };

/** The charting libraries take longer to load than a small run takes, so a spare thread loads them during `work`. */
export async function withRenderer<Value>(
  threads: number,
  work: (renderer: Renderer) => Promise<Value>,
): Promise<Value> {
  if (threads === 1) return work(MAIN_THREAD_RENDERER);
  const pool = createPool(1);
  // Whatever stops the loading stops the rendering too, and is reported from there.
  pool.run('preloadCharts', null).catch(() => {});
  try {
    return await work({
      render: (result) =>
        (result.command === 'run' && result.points.length > MOST_POINTS_COPIED ? perform : pool.run)(
          'renderReport',
          result,
        ),
    });
  } finally {
    await pool.close();
  }
}
