# Isaacs Set Test scores of the PAQUID cohort, who had no trial treatment, re-randomised into two arms. Time is in years.
# The data are not bundled: docs/case-studies/model-averaging.md gives their source and columns.
title: False positives on real cognition scores
replicates: 1000
variables: {data: paquid_cognition.csv}
data:
  file: $data
  columns: {observation: IST}
groups:
  control: {covariates: {ARM: 0}}
  treated: {covariates: {ARM: 1}}

sweep:
  placebo: [t, sqrt(t), t^2]
  drug: [t > 0, t]
  variability:
    - effect: common
      held: {omega_effect: 0}
      start: {base_pop: 28, omega_base: 5, change: -0.2, effect_pop: -0.2, a: 4}
    - effect: varying
      held: {}
      start: {base_pop: 28, omega_base: 5, change: -0.2, effect_pop: -0.2, a: 4, omega_effect: 0.3}

model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base, effect_pop, omega_effect}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  effect = {distribution=normal, typical=effect_pop, sd=omega_effect}

  [LONGITUDINAL]
  input = {base, change, effect, ARM, a}
  EQUATION:
  level = base + change*($placebo) + ARM*effect*($drug)
  DEFINITION:
  y = {distribution=normal, prediction=level, errorModel=constant(a)}

analyses:
  placeboOnly:
    method: focei
    model: |
      [INDIVIDUAL]
      input = {base_pop, omega_base}
      DEFINITION:
      base = {distribution=normal, typical=base_pop, sd=omega_base}

      [LONGITUDINAL]
      input = {base, change, a}
      EQUATION:
      level = base + change*($placebo)
      DEFINITION:
      y = {distribution=normal, prediction=level, errorModel=constant(a)}
  standard:
    method: focei
    fixed: $held
    initial: $start
    truth: {effect_pop: 0}
  averaged:
    method: focei
    averageOver: ARM
    fixed: $held
    initial: $start
comparisons:
  standard: {analysis: standard, against: placeboOnly}
  ima: {analysis: averaged, test: ima}
