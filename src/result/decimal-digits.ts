/*
 * The text that JavaScript gives a number: the fewest digits that read back as it, and of those the nearest. V8 makes a
 * string for each, which is most of the cost of a line of CSV. Here the number is multiplied exactly by the power of ten
 * that gives it 17 whole digits, and is rounded to the coarsest step that stays within half the gap to its neighbours.
 */

/** The most bytes that `writeDecimal` writes. */
export const DECIMAL_BYTES = 26;

/** These are all the powers of ten that a double holds exactly. */
const TENS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const DIGITS = 17;
/** The 17 digits are held as two integers, of which the lower has 8. */
const LOWER = 1e8;
/** A choice that is closer than this, in units of the last digit, is left to JavaScript. Rounding here is below 1e-7. */
const DOUBT = 1e-6;
const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30];

const bits = new DataView(new ArrayBuffer(8));

/** The first 26 bits of a number, whose product with another such is exact. */
function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** What rounding took from a × b (Dekker's product). */
function productError(a: number, b: number): number {
  const upperA = upperHalf(a);
  const upperB = upperHalf(b);
  return upperA * upperB - a * b + upperA * (b - upperB) + (a - upperA) * upperB + (a - upperA) * (b - upperB);
}

/** The nearest multiple of 100, or else of 10 or 1, that is within `reach`, which is between 0.5 and 12. NaN in doubt. */
function coarsestNear(value: number, reach: number): number {
  for (let step = 100; ; step /= 10) {
    const nearest = Math.floor(value / step + 0.5) * step;
    const distance = Math.abs(value - nearest);
    if (distance < reach + DOUBT) {
      return distance < Math.min(reach, step / 2) - DOUBT ? nearest : Number.NaN;
    }
  }
}

/** Writes so many digits of a whole number, with zeros in front. */
function writeDigits(bytes: Uint8Array, from: number, count: number, whole: number): void {
  for (let at = from + count - 1, rest = whole | 0; at >= from; at--) {
    const tens = (rest / 10) | 0;
    bytes[at] = ZERO + rest - 10 * tens;
    rest = tens;
  }
}

/** Writes `${value}` from `start` on, and gives where it ends. Gives 0 for the few numbers that it leaves to JavaScript. */
export function writeDecimal(bytes: Uint8Array, start: number, value: number): number {
  const size = Math.abs(value);
  if (!(size >= 1e-6 && size < 1e15)) {
    return 0;
  }
  bits.setFloat64(0, size);
  const exponentBits = bits.getInt32(0) & 0x7ff00000;
  bits.setInt32(0, exponentBits);
  bits.setInt32(4, 0);
  const powerOfTwo = bits.getFloat64(0);
  let shift = Math.min(
    TENS.length - 1,
    DIGITS - 1 - Math.floor(((exponentBits >> 20) - 1023) * Math.LOG10E * Math.LN2),
  );
  if (size * TENS[shift] >= TENS[DIGITS]) {
    shift--;
  }
  const scaled = size * TENS[shift];
  const guess = Math.floor(scaled / LOWER);
  const rest = scaled - guess * LOWER + productError(size, TENS[shift]);
  const rounded = coarsestNear(rest, powerOfTwo * 2 ** -53 * TENS[shift]);
  const carry = Math.floor(rounded / LOWER);
  const upper = guess + carry;
  // Below a power of two, the neighbour is half as far.
  if (!(upper >= LOWER && upper < 10 * LOWER) || size === powerOfTwo) {
    return 0;
  }
  bytes[start] = MINUS;
  const first = value < 0 ? start + 1 : start;
  const wholeDigits = DIGITS - shift;
  const zeros = Math.max(0, 1 - wholeDigits);
  // The digits are written one place to the right, and those before the point are then moved back.
  writeDigits(bytes, first + 1, zeros + 9, upper);
  writeDigits(bytes, first + zeros + 10, 8, rounded - carry * LOWER);
  const point = first + zeros + wholeDigits;
  for (let at = first; at < point; at++) {
    bytes[at] = bytes[at + 1];
  }
  bytes[point] = POINT;
  let end = first + zeros + DIGITS + 1;
  while (bytes[end - 1] === ZERO) {
    end--;
  }
  return end === point + 1 ? point : end;
}
