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

  it('keeps divisions, units and addresses as they are', () => {
    const text = 'k = Cl /V/2 + x /var/2\ny = a/home/b ; mg/kg/day, "/ day", https://example.org/home/a';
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
    expect(parts).toHaveLength(3);
    const unpacked = parts.map(([, packed]) => gunzipSync(Buffer.from(packed, 'base64'))).join();
    expect([cwd, resolve('.'), 'node_modules/'].filter((path) => unpacked.includes(path))).toEqual([]);
  });

  it('writes nothing when it refuses data', () => {
    const cwd = scratch();
    expect(trialsim(['explore', 'theophylline-size'], { cwd })).toMatchObject({ status: 2 });
    expect(existsSync(join(cwd, 'theophylline-size.html'))).toBe(false);
  });
});
