import type { LibraryEntry } from './entry.ts';

const ORAL_INPUTS = `; ka      absorption rate constant (1/time)
; V       volume
; Cl      clearance (volume/time)`;

/** The four indirect-response models: the drug inhibits or stimulates the production or the loss of a response. */
function turnover(action: 'inhibit' | 'stimulate', target: 'production' | 'loss'): LibraryEntry {
  const [most, half, sign, range] =
    action === 'inhibit' ? ['Imax', 'IC50', '-', 'from 0 to 1'] : ['Emax', 'EC50', '+', 'above 0'];
  return {
    name: `turnover_${action}_${target}`,
    description: `An oral drug ${action}s the ${target} of a response R.`,
    body: `[LONGITUDINAL]
input = {ka, V, Cl, R0, kout, ${most}, ${half}}
${ORAL_INPUTS}
; R0      the response without the drug, at steady state
; kout    rate constant of its loss (1/time)
; ${most}    the greatest effect, as a share of the ${target}: ${range}
; ${half}    concentration at half of that effect

EQUATION:
Cc = pkmodel(ka, V, Cl)
factor = 1 ${sign} ${most}*Cc/(${half} + Cc)

R_0 = R0
ddt_R = ${target === 'production' ? 'kout*R0*factor - kout*R' : 'kout*R0 - kout*factor*R'}

OUTPUT:
output = {Cc, R}
`,
  };
}

export const RESPONSE_MODELS: readonly LibraryEntry[] = [
  {
    name: 'emax',
    description: 'A sigmoid response E to the covariate dose.',
    body: `[LONGITUDINAL]
input = {E0, Emax, ED50, hill, dose}
; E0      the response without the drug
; Emax    the greatest change from it
; ED50    the dose that gives half of that change
; hill    steepness: 1 for a hyperbola
; dose    give it as a covariate or a regressor

EQUATION:
E = E0 + Emax*dose^hill/(ED50^hill + dose^hill)

OUTPUT:
output = E
`,
  },
  {
    name: 'emax_effect_compartment',
    description: 'A response E that follows the concentration of an oral drug with a delay.',
    body: `[LONGITUDINAL]
input = {ka, V, Cl, ke0, E0, Emax, EC50}
${ORAL_INPUTS}
; ke0     rate constant at which the site of effect catches up with plasma (1/time)
; E0      the response without the drug
; Emax    the greatest change from it
; EC50    concentration at half of that change

EQUATION:
{Cc, Ce} = pkmodel(ka, V, Cl, ke0)
E = E0 + Emax*Ce/(EC50 + Ce)

OUTPUT:
output = {Cc, E}
`,
  },
  turnover('inhibit', 'production'),
  turnover('inhibit', 'loss'),
  turnover('stimulate', 'production'),
  turnover('stimulate', 'loss'),
  {
    name: 'target_mediated',
    description: 'An intravenous drug that binds to its target and is cleared with it.',
    body: `[LONGITUDINAL]
input = {V, Cl, kon, koff, kint, R0, kdeg}
; Drug and target are in the same molar units.
; V       volume
; Cl      clearance of free drug (volume/time)
; kon     binding rate constant (1/(concentration*time))
; koff    dissociation rate constant (1/time)
; kint    rate constant of the complex's loss (1/time)
; R0      concentration of target without the drug
; kdeg    rate constant of free target's loss (1/time)

PK:
depot(target=Cc, p=1/V)     ; turns the dose into a concentration

EQUATION:
binding = kon*Cc*R - koff*RC

R_0 = R0
ddt_Cc = -Cl/V*Cc - binding           ; free drug
ddt_R = kdeg*(R0 - R) - binding       ; free target
ddt_RC = binding - kint*RC            ; complex

Ctotal = Cc + RC
occupancy = RC/(R + RC)

OUTPUT:
output = {Cc, Ctotal, R, occupancy}
`,
  },
  {
    name: 'tumour_growth',
    description: 'A tumour that grows exponentially, and is shrunk by a drug to which it becomes resistant.',
    body: `[LONGITUDINAL]
input = {size0, growth, kill, resistance, exposure}
; size0       size at time 0
; growth      growth rate constant (1/time)
; kill        shrinkage rate constant at the start, per unit of exposure (1/time)
; resistance  rate constant at which that effect fades (1/time)
; exposure    a dose or an average concentration: give it as a covariate or a regressor

EQUATION:
t_0 = 0
size_0 = size0
ddt_size = (growth - kill*exposure*exp(-resistance*t))*size

OUTPUT:
output = size
`,
  },
  {
    name: 'weibull',
    description: 'The time to one event, with a Weibull hazard and a hazard ratio.',
    body: `[LONGITUDINAL]
input = {scale, shape, HR}
; scale   the time by which 63% have had the event, where HR is 1
; shape   1 for a constant hazard; above 1 it rises, below 1 it falls
; HR      hazard ratio

EQUATION:
hazard = HR*shape/scale*(t/scale)^(shape - 1)
survival = exp(-HR*(t/scale)^shape)

DEFINITION:
event = {type=event, maxEventNumber=1, hazard=hazard}

OUTPUT:
output = event
`,
  },
];
