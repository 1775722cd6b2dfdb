import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MEANS, outputsOf, REFIT, runInto, saved, scratch, trialsim, variant } from '../run/harness.ts';

const refusal = (message: string) => ({ status: 2, stdout: '', stderr: expect.stringContaining(message) });

describe('run', () => {
  test('writes to a folder named for the contents, shows a table, and is quiet off a terminal', () => {
    const cwd = scratch();
    copyFileSync(MEANS, join(cwd, 'means.yaml'));
    const { status, stdout, stderr } = trialsim(['run', 'means', '--replicates', '50', '--threads', '1'], { cwd });
    const [folder] = readdirSync(join(cwd, 'results'));
    expect(folder).toMatch(/^means-[0-9a-f]{10}$/);
    expect([status, stderr]).toEqual([0, `Report: results/${folder}/report.html\n`]);
    expect(stdout).toContain('primary');

    // A shard writes no report, which makes it the quickest way to learn a folder's name.
    const folderCount = (...words: string[]) => {
      trialsim(['run', MEANS, '--shard', '1/1', '--replicates', '2', ...words], { cwd });
      return readdirSync(join(cwd, 'results')).length;
    };
    expect([folderCount(), folderCount('--seed', '2'), folderCount('--set', 'n=11')]).toEqual([1, 2, 3]);
  });

  test('works where Node is told to import a module first, which changes how it loads a thread', () => {
    const env = { ...process.env, NODE_OPTIONS: '--import=data:text/javascript,0' };
    expect(trialsim(['run', MEANS, '--replicates', '2'], { cwd: scratch(), env }).status).toBe(0);
  });

  test('gives the place of bad input, with no stack, and writes nothing', () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'trial.yaml'), readFileSync(MEANS, 'utf8').replace('replicates:', 'replicate:'));
    expect(trialsim(['run', 'trial.yaml', '--json'], { cwd })).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^trial\.yaml:3:1: .*'replicates'\?\n$/),
    });
    expect(readdirSync(cwd)).toEqual(['trial.yaml']);
  });

  test.each([
    [['run', MEANS, '--threads', '0'], 'threads must be a whole number from 1'],
    [['fit', resolve('scenarios/models/neutropenia.R')], 'is a model, which a scenario must name'],
    [['run', MEANS, '--shard', '4/3'], 'with I from 1 to N'],
    [['run', MEANS, '--set', 'n'], 'NAME=VALUE'],
    [['run', MEANS, '--replicate', '5'], 'Did you mean --replicates?'],
    [['run', MEANS, REFIT], 'run takes one file'],
    [['run', 'canakinumab-vs-markt.yaml'], "did you mean 'canakinumab-vs-market'?"],
    [['merge', 'nowhere'], 'there is no folder nowhere'],
  ])('refuses %j', (words, message) => {
    expect(trialsim(words, { cwd: scratch() })).toMatchObject(refusal(message));
  });

  test('fails, with its result written, if every replicate is undecided', () => {
    const out = scratch();
    const { status, stdout, stderr } = trialsim([
      'run',
      MEANS,
      '--set',
      'n=1',
      '--json',
      '--threads',
      '1',
      '--out',
      out,
    ]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/the comparison 'primary' is undecided in every replicate: \w+/);
    expect(stdout).toBe(readFileSync(join(out, 'result.json'), 'utf8'));
  });
});

describe('fit', () => {
  test('reads back what --records wrote, to the same estimates, and its report can be made again', async () => {
    const [simulated, out] = [scratch(), scratch()];
    const { outputs } = await runInto(simulated, REFIT, { replicates: 3, records: true });
    const data = { file: join(simulated, 'records.csv'), where: 'point == 2 && replicate == 3' };
    const file = saved({ data, analyses: { trend: variant(REFIT, {}).analyses.trend } });
    const { status, stdout } = trialsim(['fit', file, '--json', '--threads', '1', '--out', out]);
    expect(status).toBe(0);
    const { estimate } = JSON.parse(stdout).estimates.find(({ term }) => term === 'time:groupactive');
    const inRun = /^2,3,trend,time:groupactive,\w+,,([^,]+)/m.exec(outputs['replicate-estimates.csv'])[1];
    expect(estimate).toBeCloseTo(Number(inRun), 6);

    const written = outputsOf(out);
    for (const name of ['report.html', 'journal']) {
      rmSync(join(out, name), { recursive: true });
    }
    expect(trialsim(['report', out]).status).toBe(0);
    expect(outputsOf(out)).toEqual(written);
  });

  test('exits with 1, with its result written, if it did not converge', () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'data.csv'), 'id,x,days,died\n1,0,5,0\n2,1,6,0\n3,0,7,0\n4,1,8,0\n');
    writeFileSync(
      join(cwd, 'fit.yaml'),
      'data: {file: data.csv}\nanalyses:\n  cox: {formula: "Surv(days, died) ~ x"}\n',
    );
    const { status, stderr } = trialsim(['fit', 'fit.yaml', '--threads', '1', '--out', 'out'], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringContaining("the analysis 'cox' did not converge")]);
    expect(JSON.parse(outputsOf(join(cwd, 'out'))['result.json']).fits[0].converged).toBe(false);
  });
});

describe('check', () => {
  test('says what would run', () => {
    const { status, stdout } = trialsim(['check', REFIT]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/Sweep of n +25, 30\n/);
    expect(stdout).toContain('100 trials: 50 replicates at 2 design points');
  });

  test('lists what a model takes and gives, or the place of its fault', () => {
    const cwd = scratch();
    const { model } = variant(REFIT, {});
    writeFileSync(join(cwd, 'good.txt'), model);
    writeFileSync(join(cwd, 'bad.txt'), model.replace('slope*t', 'slop*t'));
    expect(trialsim(['check', 'good.txt'], { cwd }).stdout).toMatch(
      /Parameters +slope_pop, omega_slope, a\n.*Outputs +y\n/s,
    );
    expect(trialsim(['check', 'bad.txt'], { cwd })).toMatchObject(refusal('bad.txt:9:5: '));
  });
});

describe('bundled scenarios', () => {
  const NAME = 'canakinumab-vs-market';

  test('are listed with the library, and are found by their bare name', () => {
    const cwd = scratch();
    expect(trialsim(['init'], { cwd }).stdout).toMatch(new RegExp(`${NAME} +\\w.*lib:`, 's'));
    expect(trialsim(['check', `${NAME}.yaml`], { cwd })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Using the bundled scenario'),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('are copied with their files, and never over a changed one', () => {
    const cwd = scratch();
    expect(trialsim(['init', NAME], { cwd }).status).toBe(0);
    expect(trialsim(['check', NAME], { cwd })).toMatchObject({ status: 0, stderr: '' });
    writeFileSync(join(cwd, `${NAME}.yaml`), 'mine');
    rmSync(join(cwd, 'models'), { recursive: true });
    expect(trialsim(['init', NAME], { cwd })).toMatchObject(refusal(`not to overwrite ${NAME}.yaml`));
    expect([readFileSync(join(cwd, `${NAME}.yaml`), 'utf8'), existsSync(join(cwd, 'models'))]).toEqual(['mine', false]);
  });

  test('include the models, to copy', () => {
    const cwd = scratch();
    trialsim(['init', 'lib:oral1_1cpt_kaVCl'], { cwd });
    expect(readFileSync(join(cwd, 'oral1_1cpt_kaVCl.txt'), 'utf8')).toContain('[LONGITUDINAL]');
  });
});
