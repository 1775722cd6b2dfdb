import { cpSync, existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { createParcelReader } from '../../src/browser/explorer/parcel.ts';
import { DISK } from '../../src/node/disk.ts';
import { packScenario } from '../../src/node/explorer/pack.ts';
import { PathHider } from '../../src/node/explorer/paths.ts';
import { readScenario } from '../../src/scenario/load.ts';
import { scratch, trialsim } from '../run/harness.ts';

const pack = (file: string, withData = false) => packScenario(file, readFileSync(file, 'utf8'), withData);

/** All the text of a parcel, its files' included. */
const textOf = (parcel) => JSON.stringify(parcel) + Object.values(parcel.files).map(atob).join();

describe("what an explorer's page holds", () => {
  it.each([
    ['data to re-randomise', 'averaging-continuous', /yaml:\d+:9: .*untreated-simulated.csv may hold patients' rows/],
    ['a file of subjects', 'theophylline-size', /theophylline.csv may hold patients' rows/],
    ['the history of an analysis', 'parkinson-wrong-history', /elldopa-simulated.csv may hold patients' rows/],
  ])('is refused with %s', (_, name, message) => {
    expect(() => pack(`scenarios/${name}.yaml`)).toThrow(message);
  });

  it('is refused with rows that only a choice reads, and has them when asked', () => {
    const folder = scratch();
    writeFileSync(join(folder, 'people.csv'), 'ID,weight\n1,61.25\n2,80\n');
    const file = join(folder, 'trial.yaml');
    writeFileSync(
      file,
      `variables: {group: {covariates: {weight: 70}}}
explore: {group: [{subjects: {file: people.csv}}, {covariates: {weight: 50}}]}
size: 4
groups: {only: $group}
responses: {score: {type: continuous, mean: weight, sd: 1}}`,
    );
    expect(() => pack(file)).toThrow(/people.csv may hold patients' rows.*--with-data/);
    expect(textOf(pack(file, true).parcel)).toContain('61.25');
  });

  it.each(['pressure-from-nonmem', 'parkinson-from-posterior'])(
    "has the estimates that %s reads, and not the fit's result or a stream's data",
    (name) => {
      const file = `scenarios/${name}.yaml`;
      const { parcel } = pack(file);
      expect(Object.keys(parcel.files).filter((path) => !path.startsWith('models/'))).toEqual([]);
      expect(parcel.controls.map((control) => control.name)).not.toContain('fit');
      const inPage = createParcelReader(JSON.parse(JSON.stringify(parcel)))(parcel.text);
      const [own, original] = [inPage, readScenario(DISK, file, { command: 'run' })].map((scenario) => {
        const { values, uncertainty } = scenario.plan(scenario.points[0]).source.simulation.parameters;
        return { values, ...uncertainty, place: null };
      });
      expect(own.parameters.length).toBeGreaterThan(1);
      expect(own).toEqual(original);
    },
  );

  it("has no folder of the author's, from the scenario, its comments or its model", () => {
    const home = join(scratch(), 'Ann Author');
    const [study, fits] = ['study (1)', 'secret fits'].map((name) => join(home, name));
    mkdirSync(study, { recursive: true });
    cpSync('scenarios/data/pressure-fit.json', join(fits, 'result.json'));
    const stream = readFileSync('scenarios/models/pressure.ctl', 'utf8');
    writeFileSync(
      join(study, 'run1.ctl'),
      `; from C:\\Users\\Ann Author\\run0.ctl\n${stream.replace(/\$DATA \S+/, '$DATA /home/ann/rows.csv')}`,
    );
    const scenario = readFileSync('scenarios/pressure-from-nonmem.yaml', 'utf8')
      .replace('model: models/pressure.ctl', `model: ${study}/run1.ctl   # was ${home}/old.ctl`)
      .replace(/\bfit: data\/pressure-fit.json/, `fit: ${fits}/result.json`);
    writeFileSync(join(study, 'trial.yaml'), scenario);
    const { parcel, notes } = pack(join(study, 'trial.yaml'));
    expect(textOf(parcel)).not.toMatch(/Author|secret|trialsim-test|Users|\/home/);
    expect(parcel.text).toContain('model: ./run1.ctl   # was old.ctl');
    expect(parcel.text).toContain('fit: files/result.json');
    expect(notes.join()).toContain(`calls ${fits} 'files'`);
  });

  function packWith(files: Record<string, string>, withData = false) {
    const folder = scratch();
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(folder, name), text);
    }
    return pack(join(folder, 'trial.yaml'), withData).parcel;
  }

  it('has no file that only a guessed range would lead to', () => {
    const sites = Object.fromEntries([1, 2, 3].map((site) => [`site${site}.csv`, 'ID,weight\n1,61\n2,80\n']));
    const trial = `variables: {k: 2}
subjects: {file: site$k.csv}
size: 4
responses: {score: {type: continuous, mean: weight, sd: 1}}`;
    expect(Object.keys(packWith({ ...sites, 'trial.yaml': trial }, true).files)).toEqual(['site2.csv']);
  });

  it('has no script around an nlmixr2 model, whose lines stay where they are', () => {
    const lines = [
      'rows <- data.frame(DV = 61.25)',
      'f <- function() { ini({ a <- 1; s <- 1 })',
      '  model({ y <- a',
      'y ~ add(s) })',
      '}',
      'c(72.75)',
    ];
    const trial = 'model: fit.R\nsize: 2\noutputs: {y: {times: [1]}}';
    const { files } = packWith({ 'fit.R': lines.join('\n'), 'trial.yaml': trial });
    expect(atob(files['fit.R']).split('\n')).toEqual([
      '',
      `${' '.repeat(18)}ini({ a <- 1; s <- 1 })`,
      lines[2],
      lines[3],
    ]);
  });

  it('has only the stream of a listing, whatever its file is called', () => {
    const stream =
      '$PROB\n$INPUT ID TIME DV\n$DATA d.csv\n$PRED\nY=THETA(1)+ETA(1)+EPS(1)\n$THETA 2\n$OMEGA 1\n$SIGMA 1\n';
    const parcel = packWith({
      'run1.out': `Mon Jan 4 10:00:00 2027\n${stream}\nNM-TRAN MESSAGES\nLicense Registered to: Ann\n TABLE NO. 1\n 1 61.25\n`,
      'trial.yaml': 'model: run1.out\nsize: 2\noutputs: {Y: {times: [1]}}',
    });
    expect(textOf(parcel)).toContain(stream);
    expect(textOf(parcel)).not.toMatch(/Ann|61\.25/);
  });

  it("has only those of a fit's terms that the scenario takes", () => {
    const terms = { intercept: 50, patient101: 61.25, effect: 3 };
    const names = Object.keys(terms);
    const fit = {
      estimates: Object.entries(terms).map(([term, estimate]) => ({ analysis: 'a', term, estimate })),
      covariances: [
        {
          analysis: 'a',
          names,
          matrix: [
            [4, 0.1, 1],
            [0.1, 7, 0.2],
            [1, 0.2, 9],
          ],
        },
      ],
      fits: [{ analysis: 'a', draws: 'draws.csv' }],
    };
    const { estimates } = packWith({
      'fit.json': JSON.stringify(fit),
      'draws.csv': `${names}\n49,60,2\n51,62,4\n`,
      'trial.yaml': `parameters: {from: fit.json, source: population-uncertain, names: {mu: intercept + effect}}
size: 4
responses: {score: {type: continuous, mean: mu, sd: 1}}`,
    });
    expect(JSON.stringify(estimates)).not.toMatch(/patient|61\.25/);
    expect(estimates[0].covariance.matrix).toEqual([4, 1, 1, 9]);
    expect(estimates[0].draws.values).toEqual([49, 2, 51, 4]);
  });

  it.each([
    ['$DATA /projects/ann/rows.csv IGNORE=@', '$DATA rows.csv IGNORE=@'],
    ['# from //server/ann/fit.json', '# from fit.json'],
    ['# see file:///home/ann/notes', '# see notes'],
    ['; ran in /cluster/ann/pk/run1', '; ran in run1'],
  ])("has no folder of another machine's in %s", (text, hidden) => {
    expect(new PathHider('/study').hide(text)).toBe(hidden);
  });

  it('keeps divisions, units and addresses as they are', () => {
    const text = 'k = Cl /V/2 + x /var/2\ny = a/home/b ; mg/kg/day, "/ day", https://example.org/home/a/b/c.csv';
    expect(new PathHider('/home/ann').hide(text)).toBe(text);
  });
});

describe('trialsim explore', () => {
  it('writes a page of under 3 MB without a path of the installation, and replaces nothing but such a page', () => {
    const cwd = scratch();
    cpSync('scenarios/two-arm.yaml', join(cwd, 'trial.yaml'));
    symlinkSync('trial.yaml', join(cwd, 'link.html'));
    expect(trialsim(['explore', 'trial', '--out', 'link.html'], { cwd })).toMatchObject({ status: 2 });
    expect(readFileSync(join(cwd, 'trial.yaml'))).toEqual(readFileSync('scenarios/two-arm.yaml'));
    for (const _ of [1, 2]) {
      expect(trialsim(['explore', 'trial'], { cwd })).toMatchObject({ status: 0, stderr: '' });
    }
    const page = join(cwd, 'trial.html');
    expect(statSync(page).size).toBeLessThan(2.8e6);
    const parts = [...readFileSync(page, 'utf8').matchAll(/gzip" id="\w+">([^<]+)/g)];
    expect(parts).toHaveLength(2);
    expect(readFileSync(page, 'utf8')).toMatch(/<footer>.*The trialsim authors.*vega-view.*<\/footer>/s);
    const unpacked = parts.map(([, packed]) => gunzipSync(Buffer.from(packed, 'base64'))).join();
    expect([cwd, resolve('.'), 'node_modules/'].filter((path) => unpacked.includes(path))).toEqual([]);
  });

  it('writes nothing when it refuses data', () => {
    const cwd = scratch();
    expect(trialsim(['explore', 'theophylline-size'], { cwd })).toMatchObject({ status: 2 });
    expect(existsSync(join(cwd, 'theophylline-size.html'))).toBe(false);
  });
});

it('labels a control as the report would, with its variables filled in', () => {
  const file = join(scratch(), 'trial.yaml');
  writeFileSync(
    file,
    `variables: {cost: 5, year: 2020}
labels: {cost: "Cost ($$, of $year)"}
size: 4
responses: {spent: {type: continuous, mean: $cost, sd: 1}}`,
  );
  expect(pack(file).parcel.controls[0].label).toBe('Cost ($, of 2020)');
});
