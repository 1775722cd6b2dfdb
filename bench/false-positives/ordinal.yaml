# Four-level severity in the placebo arm of the NIMH Schizophrenia Collaborative Study, re-randomised into two arms.
# The data are not bundled: docs/case-studies/model-averaging.md gives their source and columns.
title: False positives on real ratings of schizophrenia
replicates: 1000
variables: {data: schizophrenia.csv}
data:
  file: $data
  columns: {time: week, observation: imps79o}
  where: drug == 0
groups:
  control: {covariates: {ARM: 0}}
  treated: {covariates: {ARM: 1}}

sweep:
  placebo: [t > 0, t, sqrt(t)]
  drug: [t > 0, t]
  variability:
    - effect: common
      held: {omega_effect: 0}
      start: {base_pop: 6, omega_base: 2, change: -0.5, effect_pop: -0.3, gap2: 3, gap3: 2}
    - effect: varying
      held: {}
      start: {base_pop: 6, omega_base: 2, change: -0.5, effect_pop: -0.3, gap2: 3, gap3: 2, omega_effect: 0.5}

model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base, effect_pop, omega_effect}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  effect = {distribution=normal, typical=effect_pop, sd=omega_effect}

  [LONGITUDINAL]
  input = {base, change, effect, ARM, gap2, gap3}
  EQUATION:
  level = base + change*($placebo) + ARM*effect*($drug)
  DEFINITION:
  y = {type=categorical, categories={1, 2, 3, 4},
    logit(P(y<=1)) = -level
    logit(P(y<=2)) = gap2 - level
    logit(P(y<=3)) = gap2 + gap3 - level}

analyses:
  placeboOnly:
    method: laplace
    model: |
      [INDIVIDUAL]
      input = {base_pop, omega_base}
      DEFINITION:
      base = {distribution=normal, typical=base_pop, sd=omega_base}

      [LONGITUDINAL]
      input = {base, change, gap2, gap3}
      EQUATION:
      level = base + change*($placebo)
      DEFINITION:
      y = {type=categorical, categories={1, 2, 3, 4},
        logit(P(y<=1)) = -level
        logit(P(y<=2)) = gap2 - level
        logit(P(y<=3)) = gap2 + gap3 - level}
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
