# How many patients per arm does a trial of three doses against placebo need?
title: Three doses against placebo, sized for Dunnett's test
description: |
  How many patients per arm does a trial of three doses against placebo need?

  Testing three doses gives three chances of a false positive, which Dunnett's test allows for. The search then finds
  the smallest size at which at least one dose beats placebo in 80% of trials. All values are assumed.
replicates: 1000              # the most that the search spends on one size
timeUnit: weeks

model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base}

  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}

  [LONGITUDINAL]
  input = {base, placeboFall, Emax, ED50, dose, a}

  EQUATION:
  onset = 1 - exp(-t/3)
  pressure = base - onset*(placeboFall + Emax*dose/(ED50 + dose))

  DEFINITION:
  systolic = {distribution=normal, prediction=pressure, errorModel=constant(a)}

  OUTPUT:
  output = systolic

variables: {n: 50, Emax: 8}
search: {variable: n, between: [10, 150], comparison: anyDose, power: 0.8}
nullCheck: {Emax: 0}          # also reports how often a useless drug would succeed

parameters:
  values: {base_pop: 155, omega_base: 10, placeboFall: 4, Emax: $Emax, ED50: 10, a: 7}   # mmHg, and ED50 in mg

size: $n
outputs:
  systolic: {times: [0, 4, 8, 12]}
dropout: {mechanism: MCAR, output: systolic, rate: 0.1}
groups:
  placebo: {covariates: {dose: 0}}
  low: {covariates: {dose: 5}}
  middle: {covariates: {dose: 15}}
  high: {covariates: {dose: 45}}

outcomes:
  change: {output: systolic, at: 12, change: difference}
endpoints:
  meanChange: {outcome: change, statistic: mean}
comparisons:
  # One row for the trial: does any dose beat placebo?
  anyDose: {endpoint: meanChange, reference: placebo, alternative: less, alpha: 0.025, adjust: dunnett, overGroups: any}
  # The same test, with a row for each dose.
  eachDose: {endpoint: meanChange, reference: placebo, alternative: less, alpha: 0.025, adjust: dunnett}
  # With no adjustment, the false-positive rate is well above 2.5%.
  unadjusted: {endpoint: meanChange, reference: placebo, test: t, alternative: less, alpha: 0.025, overGroups: any}
  # Asking only whether there is a dose response, of one of these shapes, uses all arms at once (MCP-Mod's test).
  doseResponse:
    endpoint: meanChange
    test: contrasts
    doses: {placebo: 0, low: 5, middle: 15, high: 45}
    shapes: [dose, dose / (3 + dose), dose / (15 + dose)]
    alternative: less
    alpha: 0.025

# What the report calls things.
labels:
  n: Subjects in each group
  Emax: Greatest drug effect (mmHg)
  dose: Dose (mg)
  placebo: Placebo
  low: 5 mg
  middle: 15 mg
  high: 45 mg
  systolic: Systolic pressure (mmHg)
  change: Change at week 12 (mmHg)
  meanChange: Mean change at week 12 (mmHg)
  anyDose: Dunnett's test of any dose
  eachDose: Dunnett's test of each dose
  unadjusted: Unadjusted test of any dose
  doseResponse: Dose-response test
  base_pop: Typical baseline (mmHg)
  placeboFall: Fall on placebo (mmHg)
  ED50: Dose at half the effect (mg)
  a: Residual SD (mmHg)
  omega_base: SD of the baseline (mmHg)
