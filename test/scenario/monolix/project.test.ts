import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadScenario } from '../../../src/node/load.ts';
import { folderWith } from '../estimates/folder.ts';

const PROJECT = `<DATAFILE>
[FILEINFO]
file = {path='data/trial.csv'}
delimiter = comma
header = {who, hour, dose, value, kind, z, x, skip, CMT, GROUP}

[CONTENT]
who = {use=identifier}
hour = {use=time}
dose = {use=amount}
value = {use=observation, name={conc, effect}, yname={'1', '2'}, type={continuous, continuous}}
kind = {use=observationtype}
x = {use=regressor}
z = {use=regressor}
skip = {use=ignoredline}

<MODEL>
[INDIVIDUAL]
input = {V_pop, omega_V}
DEFINITION:
V = {distribution=logNormal, typical=V_pop, sd=omega_V}

[LONGITUDINAL]
input = {a, x, z}
x = {use=regressor}
z = {use=regressor}
file = 'lib:bolus_1cpt_Vk.txt'
DEFINITION:
y = {distribution=normal, prediction=Cc + x - z, errorModel=constant(a)}

<FIT>
data = conc
model = y

<PARAMETER>
V_pop = {value=10, method=MLE}
omega_V = {value=1, method=MLE}
a = {value=0.5, method=MLE}
k = {value=0.1, method=FIXED}
c = {value=1, method=FIXED}

<MONOLIX>
[TASKS]
populationParameters()
`;

const DATA = `subject no,hour,dose (mg),value,kind,z,x,skip,CMT,GROUP
1,0,.,9.5,1,1,2,0,2,a
1,0,100,.,.,1,2,.,1,a
1,2,.,77,2,1,2,0,3,a
1,4,.,999,1,1,2,1,2,a
2,0,100,.,.,3,4,0,2,b
2,4,.,5.5,1,3,4,0,2,b
`;

const load = (project: string, data = DATA) =>
  loadScenario(join(folderWith({ 'p$1.mlxtran': project, 'data/trial.csv': data }), 'p$1.mlxtran'), { command: 'fit' });

test("a project's data are read as Monolix reads them", async () => {
  const scenario = await load(PROJECT);
  const { trial } = scenario.plan({}).source;
  const present = (name: string) => [...trial.rows.get(name).values].filter((value) => !Number.isNaN(value));
  expect(present('y')).toEqual([9.5, 5.5]);
  expect([new Set(present('x')), new Set(present('z'))]).toEqual([new Set([1, 3]), new Set([2, 4])]);
  expect([...trial.doses.rowsBefore]).toEqual([0, 0]);
  expect(trial.groups).toEqual(['all']);
  expect(scenario.inputs.scenario.analyses.refit).toEqual({
    method: 'saem',
    initial: { V_pop: 10, omega_V: 1, a: 0.5 },
    fixed: { k: 0.1 },
  });
});

test('columns without a name, which Monolix calls EMPTY, are passed over', async () => {
  const scenario = await load(PROJECT.replace('GROUP}', 'GROUP, EMPTY, EMPTY_}'), DATA.replaceAll('\n', ',,\n'));
  expect(scenario.plan({}).source.trial.subjectCount).toBe(2);
});

test('a steady state is nbdoses earlier doses', async () => {
  const project = PROJECT.replace('CMT, GROUP', 'ss, every').replace(
    'skip = {use=ignoredline}',
    'ss = {use=steadystate, nbdoses=2}\nevery = {use=interdoseinterval}',
  );
  const data = 'id,t,dose,y,kind,z,x,skip,ss,every\n1,0,100,.,.,1,2,.,1,12\n1,4,.,5,1,1,2,.,.,.\n1,4,.,7,2,1,2,.,.,.\n';
  const { doses } = (await load(project, data)).plan({}).source.trial;
  expect([[...doses.time], [...doses.steadyState]]).toEqual([
    [-24, -12, 0],
    [0, 0, 0],
  ]);
});

test.each([
  ['value=10, method=MLE', 'value=10, method=MAP', '36:27: method=MAP is not supported'],
  ['V_pop = {value', 'v_pop = {value', "36:1: the model has no parameter 'v_pop'; did you mean 'V_pop'?"],
  ['omega_V = {value=1', 'omega_V = {value=-1', '37:1: '],
  ['model = y', 'model = Cc', "33:9: the model has no observation 'Cc'"],
  ['use=time', 'use=tme', "9:13: unknown use of a column 'tme'; did you mean 'time'?"],
  ['z = {use=regressor}\nskip', '\nskip', "24:16: the project's [CONTENT] has no column for the regressor 'z'"],
  ['data/trial', 'trial', "3:8: there is no data file 'trial.csv'"],
  ['<MODEL>', '[FILTER]\n<MODEL>', '17:1: [FILTER] is not supported'],
  [
    '<MODEL>',
    '[SETTINGS]\nregressorType = linearInterpolation\n<MODEL>',
    '18:1: regressorType = linearInterpolation is not',
  ],
  ['<MODEL>', '[SETTINGS]\ntimeScaling = 24\n<MODEL>', "18:1: the data setting 'timeScaling' is not supported"],
  ['use=time', 'use=time, origin=2', "9:19: the definition of hour has no 'origin'"],
  ['x = {use=regressor}', 'x = {use=time}', '13:1: only one column can have use=time'],
  ['<FIT>', '<OTHER>', '1:1: this is no complete Monolix project of 2018 or later: it lacks <FIT>'],
])('%s written as %s is refused', async (right, wrong, message) => {
  await expect(load(PROJECT.replace(right, wrong))).rejects.toThrow(`p$1.mlxtran:${message}`);
});
