# What does individual model averaging (IMA) cost when it is not needed?
title: The power that individual model averaging gives up
description: |
  What does individual model averaging (IMA) cost when it is not needed?

  Here the fitted model is the true one, so the standard test keeps its 5% and is the best there is. IMA has to learn
  from the data which patients show the drug's effect, and pays for that in power. The trial is simulated, and every
  value is assumed.
timeUnit: weeks
replicates: 300

model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}

  [LONGITUDINAL]
  input = {base, change, effect, ARM, a}
  EQUATION:
  level = base + change*t + ARM*effect*t
  DEFINITION:
  score = {distribution=normal, prediction=level, errorModel=constant(a)}

sweep:
  benefit: [0, 1.5, 3, 4.5]    # points at week 12, beyond placebo
nullCheck: {benefit: 0}

parameters:
  values: {base_pop: 25, omega_base: 5, change: -0.4, effect: -$benefit / 12, a: 3}
size: 20
outputs:
  score: {times: [0, 2, 6, 12]}
groups:
  control: {covariates: {ARM: 0}}
  treated: {covariates: {ARM: 1}}

analyses:
  placeboOnly: {method: focei, fixed: {effect: 0}}
  standard: {method: focei}
  averaged: {method: focei, averageOver: ARM}

comparisons:
  standard: {analysis: standard, against: placeboOnly}
  ima: {analysis: averaged, test: ima}

# What the report calls things.
labels:
  benefit: True benefit at week 12 (points)
  score: Score (points)
  control: Control
  treated: Treated
  placeboOnly: Placebo-only model
  standard: Standard analysis
  averaged: Averaged model
  ima: IMA test
  effect: Drug effect (points a week)
  base_pop: Typical baseline (points)
  omega_base: SD of the baseline
  change: Placebo effect
  a: Residual SD (points)
