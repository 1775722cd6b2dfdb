/** Okabe and Ito's colours, which stay apart under every common form of colour blindness; their yellow is too pale. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#222222'];
const DASHES = [[], [7, 3], [2, 3]];

/** Stops of the viridis ramp, which is ordered in lightness too. */
const RAMP = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

export const INK = '#444444';

export interface Pen {
  readonly colour: string;
  readonly dash: readonly number[];
}

function rampColour(share: number): string {
  const position = share * (RAMP.length - 1);
  const stop = Math.min(RAMP.length - 2, Math.floor(position));
  const mixed = RAMP[stop].map((from, channel) =>
    Math.round(from + (RAMP[stop + 1][channel] - from) * (position - stop)),
  );
  return `rgb(${mixed.join(',')})`;
}

/** Past the colours, series are told apart by their dashes. */
export function pensFor(count: number, ordered: boolean): Pen[] {
  return Array.from({ length: count }, (_, index) =>
    ordered
      ? { colour: rampColour(index / Math.max(1, count - 1)), dash: [] }
      : { colour: COLOURS[index % COLOURS.length], dash: DASHES[Math.floor(index / COLOURS.length) % DASHES.length] },
  );
}
