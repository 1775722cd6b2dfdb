# Which dose should go on to Phase 3, and what does choosing it within the same trial cost?
title: A seamless Phase 2/3 that selects a dose on exposure and response
description: |
  Which dose should go on to Phase 3, and what does choosing it within the same trial cost?

  Three doses of a long-acting injection start against placebo. At the interim look, a dose is closed if it puts too
  many levels at week 4 above a safety limit, and of the rest the one with the best response at week 4 goes on. Week
  12 is then tested by a closed combination test, which holds the familywise level whichever dose was chosen. All
  values are assumed.
replicates: 2000
timeUnit: weeks

model: |
  [INDIVIDUAL]
  input = {Cl_pop, omega_Cl, base_pop, omega_base}

  DEFINITION:
  Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}
  base = {distribution=normal, typical=base_pop, sd=omega_base}

  [LONGITUDINAL]
  input = {ka, V, Cl, base, placeboFall, Emax, EC50, a, b}

  EQUATION:
  Cc = pkmodel(ka, V, Cl)
  severity = base - (1 - exp(-t/2))*(placeboFall + Emax*Cc/(EC50 + Cc))

  DEFINITION:
  concentration = {distribution=normal, prediction=Cc, errorModel=proportional(b)}
  score = {distribution=normal, prediction=severity, errorModel=constant(a)}

  OUTPUT:
  output = {concentration, score}

# Each dose has a switch of its own, so that --set can take away some effects and leave the others.
variables: {Emax: 5, lowWorks: 1, middleWorks: 1, highWorks: 1}
nullCheck: {Emax: 0}

parameters:
  values: {ka: 1, V: 6, Cl_pop: 0.6, omega_Cl: 0.4, base_pop: 30, omega_base: 5,   # litres and weeks
           placeboFall: 3, Emax: 0, EC50: 8, a: 3.5, b: 0.15}                     # points, and EC50 in mg/L

size: 70
covariates: {dose: 0}
groups:
  placebo: {}
  low: {covariates: {dose: 50}, parameters: {values: {Emax: $Emax * $lowWorks}}}
  middle: {covariates: {dose: 150}, parameters: {values: {Emax: $Emax * $middleWorks}}}
  high: {covariates: {dose: 300}, parameters: {values: {Emax: $Emax * $highWorks}}}
treatments:
  - {amount: dose, times: 0}
outputs:
  concentration: {times: 4}
  score: {times: [0, 4, 12]}

accrual: {duration: 100, keepPace: true}
looks: {each: [{time: 44}, {subjects: 280}]}

outcomes:
  level: {output: concentration, at: 4}
  overLimit: {expression: level > 42}
  week4: {output: score, at: 4, change: difference}
  week12: {output: score, at: 12, change: difference}
endpoints:
  overexposed: {outcome: overLimit, statistic: proportion}
  earlyChange: {outcome: week4, statistic: mean}
  finalChange: {outcome: week12, statistic: mean}
comparisons:
  primary: {endpoint: finalChange, reference: placebo, test: t, alternative: less, alpha: 0.025,
            fractions: [0.4, 1], combination: inverse-normal, adjust: dunnett}
  # The same data pooled, as if the chosen dose had been the only one: its false positives are too many.
  naive: {endpoint: finalChange, reference: placebo, test: t, alternative: less, alpha: 0.025, combination: none}
  # The two that the rules read.
  unsafe: {endpoint: overexposed, groups: [low, middle, high], test: direct, alternative: greater, margin: 0.2}
  early: {endpoint: earlyChange, reference: placebo, test: t, alternative: less, alpha: 0.025, combination: none}
adapt:
  - {look: 1, comparison: unsafe, drop: estimate > 0.2}
  - {look: 1, comparison: early, keep: 1}

# What the report calls things.
labels:
  Emax: Greatest drug effect (points)
  dose: Dose (mg)
  placebo: Placebo
  low: 50 mg
  middle: 150 mg
  high: 300 mg
  concentration: Concentration (mg/L)
  score: Severity score (points)
  level: Level at week 4 (mg/L)
  overLimit: Level above 42 mg/L
  week4: Change at week 4 (points)
  week12: Change at week 12 (points)
  overexposed: Share above 42 mg/L
  earlyChange: Mean change at week 4 (points)
  finalChange: Mean change at week 12 (points)
  primary: Closed combination test
  naive: Naive pooled test
  unsafe: Finding of overexposure
  early: Test at week 4
  Cl_pop: Typical clearance (L/week)
  EC50: Concentration at half the effect (mg/L)
  placeboFall: Fall on placebo (points)
  a: Residual SD (points)
  ka: Absorption rate (1/week)
  V: Volume (L)
  omega_Cl: SD of log clearance
  base_pop: Typical baseline (points)
  omega_base: SD of the baseline (points)
  b: Proportional error of concentration
