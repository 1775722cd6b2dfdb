# How often does a model-based test find a drug effect on a continuous score where there is none?
# The standard likelihood-ratio test is set against individual model averaging (IMA).
title: False positives of the standard test and of IMA, on a simulated continuous score
description: |
  How often does a model-based test find a drug effect on a continuous score where there is none? The standard
  likelihood-ratio test is set against individual model averaging (IMA).

  Each replicate re-randomises the same untreated patients into two arms, so every success is a false positive. The
  patients are simulated (untreated-patients.yaml), and their true course is neither of the placebo models below.
timeUnit: weeks
replicates: 200

data:
  file: data/untreated-simulated.csv    # put your own placebo patients here
  where: DVID == 'score'
groups:
  control: {covariates: {ARM: 0}}
  treated: {covariates: {ARM: 1}}

# The grid: two placebo models by three drug models. A shape is pasted into the model: a step after baseline, or a line.
sweep:
  placebo:
    - {placebo: offset, placeboShape: t > 0}
    - {placebo: linear, placeboShape: t}
  drug:
    - {drug: offset, drugShape: t > 0, held: {omega_effect: 0}}
    - {drug: linear, drugShape: t, held: {omega_effect: 0}}
    - {drug: varying linear, drugShape: t, held: {}}    # the effect differs between patients

# Only the standard model is written: `averageOver` builds the mixtures from it.
model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base, effect_pop, omega_effect}
  DEFINITION:
  base = {distribution=normal, typical=base_pop, sd=omega_base}
  effect = {distribution=normal, typical=effect_pop, sd=omega_effect}

  [LONGITUDINAL]
  input = {base, change, effect, ARM, a}
  EQUATION:
  level = base + change*($placeboShape) + ARM*effect*($drugShape)
  DEFINITION:
  score = {distribution=normal, prediction=level, errorModel=constant(a)}

analyses:
  placeboOnly:
    method: focei
    fixed: {effect_pop: 0, omega_effect: 0}
  standard:
    method: focei
    fixed: $held
    truth: {effect_pop: 0}
  averaged:
    method: focei
    averageOver: ARM
    fixed: $held

comparisons:
  standard: {analysis: standard, against: placeboOnly}
  ima: {analysis: averaged, test: ima}

# What the report calls things.
labels:
  score: Score (points)
  placebo: Placebo model
  drug: Drug model
  control: Control
  treated: Treated
  placeboOnly: Placebo-only model
  standard: Standard analysis
  averaged: Averaged model
  ima: IMA test
  effect_pop: Typical drug effect
  base_pop: Typical baseline (points)
  omega_base: SD of the baseline
  change: Placebo effect
  a: Residual SD (points)
