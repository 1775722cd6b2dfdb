/** Rows divided into `count` classes, none of them empty. */
export interface Partition {
  readonly codes: Int32Array;
  readonly count: number;
}

/** Class c holds `members` from `start[c]` up to `start[c + 1]`. */
export interface Classes {
  readonly start: Int32Array;
  readonly members: Int32Array;
}

/** The members of each class, in the order of `rows`, which by default is their own. */
export function classesOf({ codes, count }: Partition, rows?: Int32Array): Classes {
  const start = new Int32Array(count + 1);
  for (let row = 0; row < codes.length; row++) {
    start[codes[row] + 1]++;
  }
  for (let code = 0; code < count; code++) {
    start[code + 1] += start[code];
  }
  const next = start.slice();
  const members = new Int32Array(codes.length);
  for (let at = 0; at < codes.length; at++) {
    const row = rows ? rows[at] : at;
    members[next[codes[row]]++] = row;
  }
  return { start, members };
}

/** The classes of rows that agree in both partitions. */
export function cross(first: Partition, second: Partition): Partition {
  const { members } = classesOf(first);
  const codes = new Int32Array(members.length);
  const lastMet = new Int32Array(second.count).fill(-1);
  const codeOf = new Int32Array(second.count);
  let count = 0;
  for (const row of members) {
    const other = second.codes[row];
    if (lastMet[other] !== first.codes[row]) {
      lastMet[other] = first.codes[row];
      codeOf[other] = count++;
    }
    codes[row] = codeOf[other];
  }
  return { codes, count };
}
