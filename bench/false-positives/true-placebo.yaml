# Simulated trials with no drug effect, in which the fitted placebo model is the true one. Nothing is left for the drug
# model to describe, so the base of individual model averaging cannot pin it down, however large the trial.
title: False positives of IMA under the true placebo model, in simulated trials
replicates: 1000

sweep:
  n: [20, 200]
  variability:
    - {effect: common, held: {omega_effect: 0}, start: {}}
    - {effect: varying, held: {}, start: {omega_effect: 0.2}}

model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base, effect_pop, omega_effect}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  effect = {distribution=normal, typical=effect_pop, sd=omega_effect}

  [LONGITUDINAL]
  input = {base, change, effect, ARM, a}
  EQUATION:
  level = base + change*t + ARM*effect*t
  DEFINITION:
  score = {distribution=normal, prediction=level, errorModel=constant(a)}

parameters:
  values: {base_pop: 25, omega_base: 5, change: -0.4, effect_pop: 0, omega_effect: 0, a: 3}
size: $n
outputs:
  score: {times: [0, 2, 6, 12]}
groups:
  control: {covariates: {ARM: 0}}
  treated: {covariates: {ARM: 1}}

analyses:
  averaged: {method: focei, averageOver: ARM, fixed: $held, initial: $start}
comparisons:
  ima: {analysis: averaged, test: ima}
