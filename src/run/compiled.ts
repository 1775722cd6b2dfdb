import { BoundedCache } from '../numerics/cache.ts';

const KEPT = 4;

/** What this thread has compiled for the tasks that it has worked on last. */
const compiled = new BoundedCache<unknown>(KEPT);

/** `key` must name what `compile` makes, among all that this process compiles. */
export function compiledFor<Compiled>(key: string, compile: () => Compiled): Compiled {
  return compiled.get(key, compile) as Compiled;
}

/** What has been compiled for a large trial is large too, and gathering the result needs the room. */
export function forgetCompiled(): void {
  compiled.clear();
}
