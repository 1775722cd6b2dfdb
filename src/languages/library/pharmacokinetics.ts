import type { LibraryEntry } from './entry.ts';

const MEANINGS: Readonly<Record<string, string>> = {
  Tlag: 'delay before absorption starts (time)',
  Tk0: 'duration of absorption (time)',
  Mtt: 'mean transit time (time)',
  Ktr: 'transit rate constant (1/time)',
  ka: 'absorption rate constant (1/time)',
  V: 'central volume',
  V1: 'central volume',
  k: 'elimination rate constant (1/time)',
  Cl: 'clearance (volume/time)',
  Vm: 'greatest rate of elimination (amount/time)',
  Km: 'concentration at half of that rate (amount/volume)',
  k12: 'rate constant from the centre to compartment 2 (1/time)',
  k21: 'rate constant from compartment 2 to the centre (1/time)',
  k13: 'rate constant from the centre to compartment 3 (1/time)',
  k31: 'rate constant from compartment 3 to the centre (1/time)',
  Q: 'clearance between the centre and compartment 2 (volume/time)',
  Q2: 'clearance between the centre and compartment 2 (volume/time)',
  Q3: 'clearance between the centre and compartment 3 (volume/time)',
  V2: 'volume of compartment 2',
  V3: 'volume of compartment 3',
};

const ROUTES = [
  { route: 'bolus', words: 'Intravenous bolus', parameters: '' },
  { route: 'infusion', words: "Infusion at the dose's own rate or duration", parameters: '' },
  { route: 'oral0', words: 'Zero-order absorption', parameters: 'Tk0' },
  { route: 'oral1', words: 'First-order absorption', parameters: 'ka' },
  { route: 'oral1', words: 'Absorption through transit compartments', parameters: 'Mtt Ktr ka' },
];

/** By the number of compartments. */
const DISPOSITIONS = [
  ['V Cl', 'V k', 'V Vm Km'],
  ['Cl V1 Q V2', 'V k k12 k21', 'V Cl k12 k21', 'V1 Q V2 Vm Km', 'V k12 k21 Vm Km'],
  [
    'Cl V1 Q2 V2 Q3 V3',
    'V k k12 k21 k13 k31',
    'V Cl k12 k21 k13 k31',
    'V1 Q2 V2 Q3 V3 Vm Km',
    'V k12 k21 k13 k31 Vm Km',
  ],
];

/** What pkmodel, which takes rate constants, is given for a clearance or a volume. */
const ARGUMENTS: Readonly<Record<string, readonly string[]>> = {
  V1: ['V=V1'],
  Q: ['k12=Q/V1', 'k21=Q/V2'],
  Q2: ['k12=Q2/V1', 'k21=Q2/V2'],
  Q3: ['k13=Q3/V1', 'k31=Q3/V3'],
  V2: [],
  V3: [],
};

function bodyOf(parameters: readonly string[]): string {
  return `[LONGITUDINAL]
input = {${parameters.join(', ')}}
${parameters.map((name) => `; ${name.padEnd(5)}${MEANINGS[name]}`).join('\n')}

EQUATION:
Cc = pkmodel(${parameters.flatMap((name) => ARGUMENTS[name] ?? name).join(', ')})

OUTPUT:
output = Cc
`;
}

/** Every model whose name spells out a route, a number of compartments and its parameters. */
export function pharmacokineticModels(): LibraryEntry[] {
  return ROUTES.flatMap(({ route, words, parameters: absorption }) =>
    DISPOSITIONS.flatMap((dispositions, peripherals) =>
      dispositions.flatMap((disposition) =>
        ['', 'Tlag'].map((lag) => {
          const parameters = `${lag} ${absorption} ${disposition}`.split(' ').filter(Boolean);
          const compartments = ['one compartment', 'two compartments', 'three compartments'][peripherals];
          const elimination = parameters.includes('Vm') ? 'saturable' : 'linear';
          return {
            name: `${route}_${peripherals + 1}cpt_${parameters.join('')}`,
            description: `${words}${lag && ', after a lag'}; ${compartments}; ${elimination} elimination.`,
            body: bodyOf(parameters),
          };
        }),
      ),
    ),
  );
}

const PARAMETER = new RegExp(
  Object.keys(MEANINGS)
    .sort((a, b) => b.length - a.length)
    .join('|'),
  'g',
);

/** The same for names that list the same parameters in another order. */
export function spellingKey(name: string): string {
  const [, model, parameters] = /^(.*cpt_)(.*)$/.exec(name) ?? [];
  if (model === undefined) {
    return name;
  }
  return `${model}${parameters.match(PARAMETER)?.sort()} ${parameters.replace(PARAMETER, '')}`;
}
