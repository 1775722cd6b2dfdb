# Seizures in four two-week periods in the placebo arm of a trial of progabide, re-randomised into two arms.
# Time counts periods from the first, which the models take as the baseline.
# The data are not bundled: docs/case-studies/model-averaging.md gives their source and columns.
title: False positives on real seizure counts
replicates: 1000
variables: {data: epilepsy.csv}
data:
  file: $data
  columns: {observation: seizures}
  define: {time: period - 1}
  where: trt == 'placebo'
groups:
  control: {covariates: {ARM: 0}}
  treated: {covariates: {ARM: 1}}

sweep:
  placebo: [t > 0, t, sqrt(t)]
  drug: [t > 0, t]
  variability:
    - effect: common
      held: {omega_effect: 0}
      start: {base_pop: 1.7, omega_base: 0.9, change: -0.1, effect_pop: -0.1}
    - effect: varying
      held: {}
      start: {base_pop: 1.7, omega_base: 0.9, change: -0.1, effect_pop: -0.1, omega_effect: 0.2}

model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base, effect_pop, omega_effect}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  effect = {distribution=normal, typical=effect_pop, sd=omega_effect}

  [LONGITUDINAL]
  input = {base, change, effect, ARM}
  EQUATION:
  level = base + change*($placebo) + ARM*effect*($drug)
  DEFINITION:
  y = {type=count, log(P(y=k)) = k*level - exp(level) - factln(k)}

analyses:
  placeboOnly:
    method: laplace
    model: |
      [INDIVIDUAL]
      input = {base_pop, omega_base}
      DEFINITION:
      base = {distribution=normal, typical=base_pop, sd=omega_base}

      [LONGITUDINAL]
      input = {base, change}
      EQUATION:
      level = base + change*($placebo)
      DEFINITION:
      y = {type=count, log(P(y=k)) = k*level - exp(level) - factln(k)}
  standard:
    method: laplace
    fixed: $held
    initial: $start
    truth: {effect_pop: 0}
  averaged:
    method: laplace
    averageOver: ARM
    fixed: $held
    initial: $start
comparisons:
  standard: {analysis: standard, against: placeboOnly}
  ima: {analysis: averaged, test: ima}
