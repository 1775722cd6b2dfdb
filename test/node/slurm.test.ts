import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MEANS, outputsOf, runInto, scratch, trialsim } from '../run/harness.ts';

const AWKWARD = `it's 100%j "odd" $(touch x) \`y\``;

// A variable of our own, so that the tests never submit to a cluster that the machine happens to belong to.
const CONFIGURATION = process.env.TRIALSIM_TEST_SLURM_CONF;

test('on a real Slurm, a cancelled task is named, submitted again alone, and changes nothing', async ({ skip }) => {
  skip(!CONFIGURATION, 'there is no Slurm for the tests; .ci/slurm starts one');
  const env = { ...process.env, SLURM_CONF: CONFIGURATION };
  const slurm = (command: string, ...words: string[]) => spawnSync(command, words, { env, encoding: 'utf8' }).stdout;
  const cwd = scratch();
  const out = join(cwd, AWKWARD);
  copyFileSync(MEANS, join(cwd, `${AWKWARD}.yaml`));
  const submit = (...more: string[]) => {
    // The default partition takes no jobs, so this works only if the option gets through.
    const words = ['run', `${AWKWARD}.yaml`, '--set', 'n=12', '--records', '--out', AWKWARD, '--slurm', ...more];
    const { status, stdout, stderr } = trialsim([...words, '--partition=tests', '--time=7'], { cwd, env });
    expect([status, stderr]).toEqual([0, '']);
    const [array, merge] = [/of 3 as job (\d+)/, /merge as job (\d+)/].map((job) => job.exec(stdout)?.[1]);
    return { stdout, array, merge };
  };
  const queued = () => slurm('squeue', '--noheader', '--format=%A').split('\n');
  const finished = (job: string) => vi.waitUntil(() => !queued().includes(job), { timeout: 50_000, interval: 250 });

  const first = submit('--shards', '3', '--', '--hold');
  expect(slurm('squeue', '--noheader', '--format=%l', `--jobs=${first.array}`).trim()).toBe('7:00');
  const again = submit('--', '--hold');
  expect([again.array, again.stdout]).toEqual([undefined, expect.stringContaining('in the queue: shards 1-3 of 3')]);
  const more = ['run', `${AWKWARD}.yaml`, '--set', 'n=12', '--replicates', '9', '--out', AWKWARD, '--slurm'];
  expect(trialsim(more, { cwd, env }).stderr).toContain(`job ${first.array} is still in the queue`);
  slurm('scancel', again.merge, `${first.array}_2`);
  slurm('scontrol', 'release', `${first.array},${first.merge}`);
  await finished(first.merge);
  const log = readFileSync(join(out, 'journal', 'logs', `merge.${first.merge}.log`), 'utf8');
  expect(log).toContain('shard 2 of 3 is missing');

  const second = submit('--');
  expect(second.stdout).toContain('Submitted shards 2 of 3');
  await finished(second.merge);
  const local = await runInto(scratch(), join(cwd, `${AWKWARD}.yaml`), { set: { n: '12' }, records: true });
  expect(outputsOf(out)).toEqual(local.outputs);
  expect(readdirSync(cwd).sort()).toEqual([AWKWARD, `${AWKWARD}.yaml`]);
});

test("sbatch's refusal is passed on, and so is its absence", () => {
  const cwd = scratch();
  const env = { PATH: join(cwd, 'bin') };
  const submit = (...options: string[]) => trialsim(['run', MEANS, '--slurm', '--', ...options], { cwd, env });
  expect(submit('--array=1-2')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot be given --array'),
  });
  expect(existsSync(join(cwd, 'results'))).toBe(false);
  expect(submit()).toMatchObject({ status: 1, stderr: expect.stringContaining("needs Slurm's sbatch on the PATH") });
  mkdirSync(env.PATH);
  writeFileSync(join(env.PATH, 'sbatch'), '#!/bin/sh\necho "no partition in: $*" >&2\nexit 1\n');
  chmodSync(join(env.PATH, 'sbatch'), 0o755);
  expect(submit('-p', 'two words').stderr).toMatch(/sbatch failed: no partition in: .* -p two words --array=1-10/);
});

test('on a real Slurm, shards past MaxArraySize are submitted, throttled, and found in the queue', ({ skip }) => {
  skip(!CONFIGURATION, 'there is no Slurm for the tests; .ci/slurm starts one');
  const env = { ...process.env, SLURM_CONF: CONFIGURATION, SQUEUE_PARTITION: 'closed' };
  const slurm = (command: string, ...words: string[]) => spawnSync(command, words, { env, encoding: 'utf8' }).stdout;
  const words = ['run', MEANS, '--out', scratch(), '--slurm', '--shards', '2001', '--throttle', '7'];
  const submit = () => trialsim([...words, '--', '--partition=tests', '--hold'], { env }).stdout;
  const printed = [submit(), submit()];
  const jobs = Array.from(printed.join('').matchAll(/as job (\d+)/g), ([, job]) => job);
  onTestFinished(() => void slurm('scancel', ...jobs));
  expect(printed[0]).toMatch(/shards 1-1000 of.*shards 1001-2000 of.*shards 2001 of/s);
  expect(printed[1]).toMatch(/^Still in the queue: shards 1-2001 of 2001.\nSubmitted the merge/);
  expect(slurm('scontrol', 'show', 'job', jobs[1])).toMatch(
    new RegExp(`ArrayTaskId=1-1000%7 .*afterany:${jobs[0]}_`, 's'),
  );
});

/** Stands in for the commands of a Slurm with several clusters, which needs an accounting database. */
function mockClusters() {
  const cwd = scratch();
  const scripts = {
    sbatch:
      'read -r _; read -r command; echo "sbatch $*" >> calls; echo "$command" >> scripts\n' +
      'job=100; while read -r _; do job=$((job + 1)); done < calls; echo "$job;west"',
    squeue:
      'echo "squeue $*" >> calls; case "$*" in *--clusters=west*) printf "CLUSTER: west\\n101 5\\n102 1\\n";; esac',
  };
  for (const [name, text] of Object.entries(scripts)) {
    writeFileSync(join(cwd, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  }
  const submit = (...options: string[]) =>
    trialsim(['run', MEANS, '--slurm', '--shards', '1002', '--out', 'out', '--', ...options], {
      cwd,
      env: { PATH: cwd },
    });
  const linesOf = (name: string) => readFileSync(join(cwd, name), 'utf8').trim().split('\n');
  return { cwd, submit, linesOf };
}

test('later jobs and squeue go to the cluster that sbatch chose', () => {
  const { cwd, submit, linesOf } = mockClusters();
  submit('-M', 'east,west');
  expect(linesOf('calls')).toEqual([
    expect.stringMatching(/-M east,west --array=1-1000 --parsable$/),
    expect.stringMatching(/--array=1-2 --clusters=west --parsable$/),
    expect.stringMatching(/--dependency=afterany:101:102 --clusters=west --parsable$/),
  ]);
  const task = spawnSync('sh', ['-c', linesOf('scripts')[1]], {
    cwd,
    env: { ...process.env, SLURM_ARRAY_TASK_ID: '2' },
  });
  expect(`${task.stderr}`).toContain('Shard 1002 of 1002 is done');
  expect(submit('--clusters=east').stderr).toContain('job 101 is still in the queue for out, on west');
  expect(submit().stdout).toMatch(
    /in the queue: shards 5,1001 of 1002.\nSubmitted shards 1-4,6-1000 of 1002 as job \d+.\nSubmitted the merge/,
  );
});
