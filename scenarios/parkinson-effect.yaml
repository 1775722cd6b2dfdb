# How large an effect can a 24-week dose-finding trial in Parkinson's disease detect, and how often does it cry wolf?
title: Dose finding in Parkinson's disease, by the size of the effect
description: |
  How large an effect can a 24-week dose-finding trial in Parkinson's disease detect, and how often does it cry wolf?

  The sweep starts at an effect of 0, where every success is a false positive. The test is two-sided at 5% and only a
  fall in UPDRS counts, so that rate should be 2.5%.
timeUnit: weeks
replicates: 500
model: models/updrs-dose.txt

sweep:
  effect: {from: 0, to: 3, by: 0.5}    # points of relief at 40 mg
  n: [40, 80]                          # per arm
nullCheck: {effect: 0}                 # reports the false-positive rate beside each power

parameters:
  # The posterior means for the TEMPO trial, with ELLDOPA borrowed at a weight of 0.5 (Table III of "Bayesian
  # Quantitative Disease-Drug-Trial Models for Parkinson's Disease to Guide Early Drug Development").
  values:
    slope_pop: 0.82
    variance_slope: 0.49
    relief_pop: 1.63
    variance_relief: 17.7
    ke0: 1.62
    a: sqrt(8.5)
    reliefPerMg: $effect / 40

size: $n
outputs:
  updrs: {times: {from: 4, to: 24, by: 4}}
dropout: {mechanism: MAR, output: updrs, previous: 0.1, rate: 0.2}    # 0.1 per point is assumed
groups:
  placebo: {covariates: {dose: 0}}
  10 mg: {covariates: {dose: 10}}
  20 mg: {covariates: {dose: 20}}
  30 mg: {covariates: {dose: 30}}
  40 mg: {covariates: {dose: 40}}

analyses:
  trend: {formula: updrs ~ time + dose + (1 + time | id)}
comparisons:
  doseResponse: {analysis: trend, term: dose, benefit: lower}

# What the report calls things.
labels:
  n: Subjects in each group
  updrs: Change in total UPDRS (points)
  placebo: Placebo
  effect: True relief at 40 mg (points)
  trend: Linear mixed model
  doseResponse: Dose-response test
  slope_pop: Typical progression (points in 4 weeks)
  variance_slope: Variance of progression
  relief_pop: Typical relief on placebo (points)
  variance_relief: Variance of relief
  ke0: Onset rate of relief (per 4 weeks)
  a: Residual SD (points)
  reliefPerMg: Relief (points per mg)
  dose: Dose (mg)
