# Makes the simulated stand-ins for TEMPO and ELLDOPA, two trials in early Parkinson's disease that are not public.
#
# Each has its own parameters, from Table II of "Bayesian Quantitative Disease-Drug-Trial Models for Parkinson's Disease
# to Guide Early Drug Development". Sizes and visits are assumed. docs/case-studies/parkinson.md has the command that
# writes data/tempo-simulated.csv and data/elldopa-simulated.csv from this scenario's records.
title: Simulated stand-ins for TEMPO and ELLDOPA
description: |
  Simulated stand-ins for TEMPO and ELLDOPA, two trials in early Parkinson's disease whose data are not public. Each
  has its own published parameters. Sizes and visits are assumed.
timeUnit: weeks
model: models/updrs-trial.txt

groups:
  TEMPO placebo: &tempo
    size: 135
    covariates: {TRT: 0}
    outputs: {updrs: {times: [4, 8, 14, 20, 26]}}
    parameters:
      values:
        slope_pop: 0.73
        drugOnSlope: -0.30
        variance_slope: 0.47
        relief_pop: 1.12
        drugOnRelief: 1.61
        variance_relief: 18.61
        ke0: 1.46
        a: sqrt(8.53)
  TEMPO rasagiline: {<<: *tempo, size: 269, covariates: {TRT: 1}}

  ELLDOPA placebo: &elldopa
    size: 90
    covariates: {TRT: 0}         # here TRT is the level of the levodopa dose
    outputs: {updrs: {times: [3, 9, 24]}}
    parameters:
      values:
        slope_pop: 0.99
        drugOnSlope: -0.52
        variance_slope: 1.13
        relief_pop: 1.93
        drugOnRelief: 0.36
        variance_relief: 44.0
        ke0: 1.87
        a: sqrt(8.68)
  ELLDOPA low: {<<: *elldopa, covariates: {TRT: 1}}
  ELLDOPA middle: {<<: *elldopa, covariates: {TRT: 2}}
  ELLDOPA high: {<<: *elldopa, covariates: {TRT: 3}}

# What the report calls things.
labels:
  updrs: Change in total UPDRS (points)
  TRT: Treatment level
  slope_pop: Typical progression (points in 4 weeks)
  variance_slope: Variance of progression
  relief_pop: Typical relief on placebo (points)
  variance_relief: Variance of relief
  ke0: Onset rate of relief (per 4 weeks)
  a: Residual SD (points)
  drugOnSlope: Drug effect on progression (points in 4 weeks)
  drugOnRelief: Drug effect on relief (points)
