/*
 * The bins of time of a predictive check. Samples are taken near planned times, and a bin that mixes two of those shows
 * percentiles that belong to neither. So the clusters are found first, and only what is not clustered is divided by size.
 * docs/methods/checks.md states the rules.
 */

/** A cluster of this many observations is a bin by itself. */
const SMALLEST_CLUSTER = 10;
/** Times without clusters are divided into about this many bins. */
const USUAL_BINS = 12;
/** More clusters than this, each with a minority of the subjects, are scattered times that were rounded. */
const MOST_SPARSE_CLUSTERS = 36;
/** The widest gap that is bridged, in interquartile ranges: between two large stretches, and from a small one to a large. */
const REACH = { large: 2, small: 3 };
/** A stretch with this many observations for each of its subjects is no single visit. */
const REPEATED = 1.2;

/** The observations in order of time. */
interface Samples {
  readonly times: readonly number[];
  readonly subjects: readonly number[];
}

/** The observations from `start` up to, but not including, `end`. */
interface Stretch {
  readonly start: number;
  readonly end: number;
}

const sizeOf = ({ start, end }: Stretch): number => end - start;
const partsOf = ({ start, end }: Stretch, cut: number): Stretch[] => [
  { start, end: cut },
  { start: cut, end },
];
const gapBefore = ({ times }: Samples, at: number): number => times[at] - times[at - 1];

function timeAt({ times }: Samples, { start, end }: Stretch, share: number): number {
  return times[Math.round(start + share * (end - 1 - start))];
}

function widthOf(samples: Samples, stretch: Stretch, from = 0, to = 1): number {
  return timeAt(samples, stretch, to) - timeAt(samples, stretch, from);
}

/** The distance to the nearest observation outside the stretch, or 0 if there is none. */
function clearanceOf(samples: Samples, { start, end }: Stretch): number {
  const gaps = [start, end].map((at) => gapBefore(samples, at)).filter((gap) => !Number.isNaN(gap));
  return gaps.length > 0 ? Math.min(...gaps) : 0;
}

function repeatsSubjects({ subjects }: Samples, stretch: Stretch): boolean {
  return sizeOf(stretch) >= REPEATED * new Set(subjects.slice(stretch.start, stretch.end)).size;
}

/** Of the `cuts`, the one at the widest gap. Of equal gaps, the one nearest the middle. */
function widestCut(samples: Samples, cuts: readonly number[]): number {
  const offCentre = (cut: number): number => Math.abs(cut - cuts[cuts.length >> 1]);
  return cuts.reduce((best, cut) =>
    (gapBefore(samples, cut) - gapBefore(samples, best) || offCentre(best) - offCentre(cut)) > 0 ? cut : best,
  );
}

const positionsIn = ({ start, end }: Stretch): number[] => Array.from({ length: end - start }, (_, at) => start + at);

/** Joins neighbouring stretches across ever wider gaps, but for gaps that are too wide for the stretches beside them. */
function joinIntoClusters(samples: Samples, stretches: readonly Stretch[]): Stretch[] {
  const [startBefore, endAfter]: number[][] = [[], []];
  for (const { start, end } of stretches) {
    [startBefore[end], endAfter[start]] = [start, end];
  }
  const separates = (cut: number): boolean => {
    const spreads = [
      { start: startBefore[cut], end: cut },
      { start: cut, end: endAfter[cut] },
    ].flatMap((side) => (sizeOf(side) >= SMALLEST_CLUSTER ? widthOf(samples, side, 0.25, 0.75) : []));
    const reach = spreads.length === 2 ? REACH.large : REACH.small;
    if (gapBefore(samples, cut) > reach * Math.min(...spreads)) {
      return true;
    }
    endAfter[startBefore[cut]] = endAfter[cut];
    startBefore[endAfter[cut]] = startBefore[cut];
    return false;
  };
  let cuts = stretches
    .slice(1)
    .map(({ start }) => start)
    .sort((a, b) => gapBefore(samples, a) - gapBefore(samples, b));
  // A stretch that has grown may reach across a gap that it could not before.
  for (let before = Infinity; cuts.length < before; ) {
    [before, cuts] = [cuts.length, cuts.filter(separates)];
  }
  return [0, ...cuts.sort((a, b) => a - b)].map((start) => ({ start, end: endAfter[start] }));
}

/** Times that are rounded, or happen to bunch, make one visit look like several clusters, but with different subjects. */
function isOneVisit(samples: Samples, stretch: Stretch): boolean {
  const [width, clearance] = [widthOf(samples, stretch), clearanceOf(samples, stretch)];
  if (width >= clearance) {
    return false;
  }
  const cut = widestCut(samples, positionsIn(stretch).slice(1));
  const isTight = width < clearance / 2 && width <= Math.abs(timeAt(samples, stretch, 0.5)) / 2;
  // Chance leaves wider gaps among few observations, and in the tails.
  const inTail = partsOf(stretch, cut).some((part) => sizeOf(part) < SMALLEST_CLUSTER);
  const chanceGap = width * Math.max(inTail ? 1 / 3 : 1 / 8, 12 / sizeOf(stretch));
  const isUnbroken = gapBefore(samples, cut) < chanceGap;
  return (isTight || isUnbroken) && !repeatsSubjects(samples, stretch);
}

/** Parts all the observations into the longest visits, and single times. */
function visitsIn(samples: Samples): Stretch[] {
  const { times } = samples;
  const visits: Stretch[] = [];
  for (let start = 0; start < times.length; start = visits[visits.length - 1].end) {
    // A visit is narrower than the gap before it.
    const reach = start === 0 ? Infinity : gapBefore(samples, start);
    let longest = { start, end: start + 1 };
    for (let end = start + 2; end <= times.length && times[end - 1] - times[start] < reach; end++) {
      if (times[end - 1] === times[start] || isOneVisit(samples, { start, end })) {
        longest = { start, end };
      }
    }
    visits.push(longest);
  }
  return visits;
}

/** Halves a stretch that is no cluster at the widest gap in its middle half, until the parts are small enough. */
function divide(samples: Samples, stretch: Stretch, size: number): Stretch[] {
  const isCluster =
    widthOf(samples, stretch) <= clearanceOf(samples, stretch) * (repeatsSubjects(samples, stretch) ? 0.25 : 2);
  if (isCluster || sizeOf(stretch) < 2 * size) {
    return [stretch];
  }
  const quarter = Math.floor(sizeOf(stretch) / 4);
  const cut = widestCut(samples, positionsIn({ start: stretch.start + quarter, end: stretch.end - quarter + 1 }));
  if (gapBefore(samples, cut) === 0) {
    return [stretch];
  }
  return partsOf(stretch, cut).flatMap((part) => divide(samples, part, size));
}

/** The positions of the observations in each bin, in order of time. */
export function timeBins(times: readonly number[], subjects: readonly number[]): number[][] {
  if (times.length === 0) {
    return [];
  }
  const order = Array.from(times.keys()).sort((a, b) => times[a] - times[b]);
  const samples = { times: order.map((at) => times[at]), subjects: order.map((at) => subjects[at]) };
  const whole = { start: 0, end: order.length };
  const clusters = joinIntoClusters(samples, visitsIn(samples));
  const areScattered =
    clusters.length > MOST_SPARSE_CLUSTERS && order.length / clusters.length < new Set(subjects).size / 2;
  const size = Math.max(SMALLEST_CLUSTER, (0.75 * order.length) / USUAL_BINS);
  return (areScattered ? [whole] : clusters)
    .flatMap((stretch) => divide(samples, stretch, size))
    .map(({ start, end }) => order.slice(start, end));
}
