import { randomInt } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { RunError } from '../../errors/run-error.ts';
import { DRAFT_ENDING, removeDrafts } from './draft.ts';

/** The part that needs the folder to itself. Any other, such as a shard, shares it with parts of other names. */
export const WHOLE = 'whole';

const HEARTBEAT_MS = 10_000;
/** A lock left untouched for this long is dead, whichever machine made it. */
const SILENCE_MS = 120_000;
const ATTEMPTS = 6;

/** A lock is an empty file whose name says everything, so it is never seen half written. */
const LOCK_NAME = /^(?<part>[\w-]+)\.(?<hash>\w+)\.(?<pid>\d+)\.(?<serial>\d+)\.(?<host>.*)\.lock$/;

type Holder = Readonly<Record<'part' | 'hash' | 'pid' | 'serial' | 'host', string>>;

/**
 * Begins the serial numbers of this process's locks, on all its threads. It tells them from those of a dead process that
 * had the same number, as is usual in a container.
 */
const PROCESS_MARK = String(getEnvironmentData('trialsim process') ?? randomInt(1e8, 1e9));
setEnvironmentData('trialsim process', PROCESS_MARK);

/** The right to work on one part of the run with this hash. */
export interface Lock {
  readonly store: string;
  readonly hash: string;
  readonly part: string;
  readonly file: string;
  /** The holder's folder of drafts, which goes when the lock does. */
  readonly drafts: string;
}

export function newLock(store: string, hash: string, part: string): Lock {
  const serial = `${PROCESS_MARK}${randomInt(1e9)}`;
  const file = join(store, `${part}.${hash}.${process.pid}.${serial}.${encodeURIComponent(hostname())}.lock`);
  return { store, hash, part, file, drafts: file + DRAFT_ENDING };
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process still answers until its parent collects it.
    const status = `/proc/${pid}/status`;
    return !(existsSync(status) && /^State:\s*Z/m.test(readFileSync(status, 'utf8')));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function isAlive(folder: string, name: string, { pid, serial, host }: Holder): boolean {
  const touched = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - touched > SILENCE_MS) {
    return false;
  }
  if (host !== encodeURIComponent(hostname())) {
    return true;
  }
  return Number(pid) === process.pid ? serial.startsWith(PROCESS_MARK) : isRunning(Number(pid));
}

export function release({ file }: Pick<Lock, 'file'>): void {
  removeDrafts(file + DRAFT_ENDING);
  rmSync(file, { force: true });
}

/** The holders of the other locks. Dead locks are cleared on the way. */
function liveHolders({ store, file }: Lock): Holder[] {
  return readdirSync(store).flatMap((name) => {
    const holder = LOCK_NAME.exec(name)?.groups as Holder | undefined;
    if (!holder || join(store, name) === file) {
      return [];
    }
    if (isAlive(store, name, holder)) {
      return [holder];
    }
    release({ file: join(store, name) });
    return [];
  });
}

/**
 * Each process puts down its own file before it looks for others, so of two that start together at least one sees the
 * other and steps back.
 */
export async function acquire(lock: Lock): Promise<void> {
  const { store, hash, part, file, drafts } = lock;
  for (let attempt = 1; ; attempt++) {
    writeFileSync(file, '');
    const rival = liveHolders(lock).find(
      (other) => other.hash !== hash || other.part === part || other.part === WHOLE || part === WHOLE,
    );
    if (!rival) {
      break;
    }
    release(lock);
    if (attempt === ATTEMPTS) {
      throw new RunError(
        `another trialsim (process ${rival.pid} on ${rival.host}) is working in ${join(store, '..')}; ` +
          `if it has died, its lock lapses within ${SILENCE_MS / 60_000} minutes`,
      );
    }
    await sleep(randomInt(20, 200));
  }
  mkdirSync(drafts);
  // A process that was suspended just now has lost its lock, but not the drafts that it made afterwards.
  if (!existsSync(file)) {
    release(lock);
    return acquire(lock);
  }
  // Drafts can outlast a lock that was deleted by hand, and `report` writes drafts without one.
  const others = readdirSync(store).filter((name) => name.endsWith(DRAFT_ENDING) && join(store, name) !== drafts);
  if (part === WHOLE) {
    for (const name of others) {
      removeDrafts(join(store, name));
    }
  }
}

/** False once another process has taken the lock for dead. */
export function isHeld({ drafts }: Lock): boolean {
  return existsSync(drafts);
}

/** Keeps a lock from lapsing for as long as this thread's event loop turns. Gives the function that stops that. */
export function keepAlive({ file }: Lock): () => void {
  const heartbeat = setInterval(() => utimes(file, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return () => clearInterval(heartbeat);
}
