import type { TallyLayout } from './layout.ts';
import { finite, type PointResult } from './result.ts';

export function optimalTimeTables({
  optimalTimes,
  groups,
}: TallyLayout): Pick<PointResult, 'optimalTimes' | 'typicalCurves'> {
  if (!optimalTimes) {
    return {};
  }
  const { output, times, written, curves } = optimalTimes;
  const efficiency = finite(optimalTimes.efficiency);
  return {
    optimalTimes: groups.flatMap(({ name: group }, at) =>
      times[at].map((time, place) => ({
        group,
        output,
        index: place + 1,
        time,
        efficiency,
        writtenTime: written[at][place],
      })),
    ),
    typicalCurves: groups.flatMap(({ name: group }, at) => curves[at].map((point) => ({ group, output, ...point }))),
  };
}
