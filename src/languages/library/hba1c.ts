import type { LibraryEntry } from './entry.ts';

const UNITS = '; Time is in weeks, glucose in mmol/L and HbA1c in %.';

const OBSERVED = `DEFINITION:
HbA1c = {distribution=normal, prediction=H, errorModel=constant(a)}

OUTPUT:
output = {HbA1c, H}
`;

const AGES = Array.from({ length: 12 }, (_, index) => index + 1);

const forEachAge = (line: (age: number) => string, from = 1): string =>
  AGES.slice(from - 1)
    .map(line)
    .join('\n');

const RED_CELLS = `[LONGITUDINAL]
${UNITS}
input = {a, MPG}
MPG = {use=regressor}       ; mean plasma glucose
; a     residual SD

EQUATION:
G = 18.016*MPG                      ; mg/dL
lifespan = 91.7*(G/149)^(-0.381)    ; days
ktr = 7*12/lifespan                 ; ageing, per week
k = 7*8.37e-6*G                     ; glycation, per week
fresh = exp(-8.2*k/7)               ; share of cells still unglycated after 8.2 days as precursors

; Cells pass through 12 ages, unglycated (U) or glycated (V). They start at the steady state of the first glucose.
spared = ktr/(ktr + k)
${forEachAge((age) => `U${age}_0 = fresh/ktr*spared^${age}`)}
${forEachAge((age) => `V${age}_0 = 1/ktr - U${age}_0`)}

ddt_U1 = fresh - (ktr + k)*U1
${forEachAge((age) => `ddt_U${age} = ktr*U${age - 1} - (ktr + k)*U${age}`, 2)}
ddt_V1 = 1 - fresh + k*U1 - ktr*V1
${forEachAge((age) => `ddt_V${age} = ktr*(V${age - 1} - V${age}) + k*U${age}`, 2)}

unglycated = ${AGES.map((age) => `U${age}`).join(' + ')}
glycated = ${AGES.map((age) => `V${age}`).join(' + ')}
H = 100*glycated/(unglycated + glycated)

${OBSERVED}`;

const GLUCOSE_TURNOVER = `[LONGITUDINAL]
${UNITS}
input = {first, goal, kout, beta, aG, aH}
; first   mean plasma glucose until treatment starts, at time 0
; goal    the level that it moves to
; kout    how fast (1/week)
; beta    glycation that does not depend on glucose, as mmol/L: about 12
; aG, aH  residual SDs of glucose and HbA1c

EQUATION:
t_0 = 0
G_0 = first
H_0 = 0.081*(first + beta)/0.226
ddt_G = kout*(goal - G)
ddt_H = 0.081*(G + beta) - 0.226*H

DEFINITION:
MPG = {distribution=normal, prediction=G, errorModel=constant(aG)}
HbA1c = {distribution=normal, prediction=H, errorModel=constant(aH)}

OUTPUT:
output = {MPG, HbA1c, H}
`;

export const HBA1C_MODELS: readonly LibraryEntry[] = [
  {
    name: 'hba1c_method1',
    description: 'HbA1c at the steady state of fasting glucose.',
    body: `[LONGITUDINAL]
${UNITS}
input = {a, FPG}
FPG = {use=regressor}       ; fasting plasma glucose
; a     residual SD

EQUATION:
H = 0.5*FPG + 2.84          ; the slope is assumed

${OBSERVED}`,
  },
  {
    name: 'hba1c_method2',
    description: 'HbA1c at the steady state of mean glucose.',
    body: `[LONGITUDINAL]
${UNITS}
input = {a, MPG}
MPG = {use=regressor}       ; mean plasma glucose
; a     residual SD

EQUATION:
H = (18.016*MPG + 46.7)/28.7

${OBSERVED}`,
  },
  {
    name: 'hba1c_method3',
    description: 'HbA1c driven by fasting glucose, from its observed baseline.',
    body: `[LONGITUDINAL]
${UNITS}
input = {kg, kd, a, FPG, BASELINE}
FPG = {use=regressor}       ; fasting plasma glucose
BASELINE = {use=regressor}  ; observed HbA1c, which is read at time 0 only
; kg    glycation (% per week, per mmol/L)
; kd    loss (1/week)
; a     residual SD

EQUATION:
t_0 = 0
H_0 = BASELINE
ddt_H = kg*FPG - kd*(H - 2.84)

${OBSERVED}`,
  },
  { name: 'hba1c_method4', description: 'HbA1c from mean glucose, by the ageing of red cells.', body: RED_CELLS },
  {
    name: 'hba1c_method5',
    description: 'Mean glucose and HbA1c together, with four parameters for each subject.',
    body: `[INDIVIDUAL]
input = {first_pop, omega_first, goal_pop, omega_goal, kout_pop, omega_kout, beta_pop, omega_beta}

DEFINITION:
first = {distribution=normal, typical=first_pop, sd=omega_first}
goal = {distribution=normal, typical=goal_pop, sd=omega_goal}
kout = {distribution=logNormal, typical=kout_pop, sd=omega_kout}
beta = {distribution=normal, typical=beta_pop, sd=omega_beta}

${GLUCOSE_TURNOVER}`,
  },
  {
    name: 'hba1c_method5_structure',
    description: 'Method 5 without [INDIVIDUAL], for a model that adds its own treatment effects.',
    body: GLUCOSE_TURNOVER,
  },
];
