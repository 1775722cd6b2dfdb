import { randomInt } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '../../errors/run-error.ts';

/** The part that needs the folder to itself. Any other, such as a shard, shares it with parts of other names. */
export const WHOLE = 'whole';

const HEARTBEAT_MS = 10_000;
/** A lock left untouched for this long is dead, whichever machine made it. */
const SILENCE_MS = 120_000;
const ATTEMPTS = 6;

/** A lock is an empty file whose name says everything, so it is never seen half written. */
const LOCK_NAME = /^(?<part>[\w-]+)\.(?<hash>\w+)\.(?<pid>\d+)\.\d+\.(?<host>.*)\.lock$/;

type Holder = Readonly<Record<'part' | 'hash' | 'pid' | 'host', string>>;

/** Tells the locks of this process from those of a dead one that had its number, as is usual in a container. */
const held = new Set<string>();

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

function isAlive(folder: string, name: string, { pid, host }: Holder): boolean {
  const touched = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - touched > SILENCE_MS) return false;
  if (host !== encodeURIComponent(hostname())) return true;
  return Number(pid) === process.pid ? held.has(name) : isRunning(Number(pid));
}

/** Dead locks are cleared on the way. */
function liveHolders(folder: string, except: string): Holder[] {
  return readdirSync(folder).flatMap((name) => {
    const holder = LOCK_NAME.exec(name)?.groups as Holder | undefined;
    if (!holder || name === except) return [];
    if (isAlive(folder, name, holder)) return [holder];
    rmSync(join(folder, name), { force: true });
    return [];
  });
}

/**
 * Takes the lock for one part of a run, and gives the function that releases it. Each process puts down its own file
 * before it looks for others, so of two that start together at least one sees the other and steps back.
 */
export async function lock(folder: string, hash: string, part: string): Promise<() => void> {
  const name = `${part}.${hash}.${process.pid}.${randomInt(1e9)}.${encodeURIComponent(hostname())}.lock`;
  const file = join(folder, name);
  const withdraw = (): void => {
    held.delete(name);
    rmSync(file, { force: true });
  };
  for (let attempt = 1; ; attempt++) {
    held.add(name);
    writeFileSync(file, '');
    const rival = liveHolders(folder, name).find(
      (other) => other.hash !== hash || other.part === part || other.part === WHOLE || part === WHOLE,
    );
    if (!rival) break;
    withdraw();
    if (attempt === ATTEMPTS) {
      throw new RunError(
        `another trialsim (process ${rival.pid} on ${rival.host}) is working in ${join(folder, '..')}; ` +
          `if it has died, its lock lapses within ${SILENCE_MS / 60_000} minutes`,
      );
    }
    await sleep(randomInt(20, 200));
  }
  // A missed beat does no harm: even without the lock, every file is either this process's own or replaced whole.
  const heartbeat = setInterval(() => utimes(file, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    withdraw();
  };
}
