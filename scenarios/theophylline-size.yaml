# How many people does a new theophylline study need, if each gives only three samples?
title: Sizing a sparse study of theophylline from an earlier fit
description: |
  How many people does a new theophylline study need, if each gives only three samples?

  The aim is a 95% interval for the typical clearance that lies within 15% of its estimate. The parameters come from
  the fit of theophylline-fit.yaml. Twelve people left them uncertain, so each replicate draws its own, and the rate
  of success is assurance.
timeUnit: hours
replicates: 300
model: models/theophylline.txt

variables:
  fit: data/theophylline-fit.json    # to use a fit of your own: --set fit=FOLDER/result.json
sweep:
  n: [12, 18, 24, 36, 48]

parameters:
  source: population-uncertain
  from: $fit

size: $n
subjects: {file: data/theophylline.csv}    # body weights are resampled from the first study
treatments:
  - {amount: 320, times: 0}      # the design and the aim are assumed
outputs:
  conc: {times: [1, 4, 12]}

analyses:
  pk:
    method: focei
    bounds: {V_pop: [10, 100]}
comparisons:
  preciseClearance: {analysis: pk, term: Cl_pop, precision: [0.85, 1.15]}

# What the report calls things.
labels:
  n: Subjects
  conc: Theophylline (mg/L)
  pk: One-compartment fit
  V_pop: Typical volume (L)
  Cl_pop: Typical clearance (L/h)
  ka_pop: Typical absorption rate (1/h)
  preciseClearance: Precision of clearance
  omega_ka: SD of log absorption rate
  omega_V: SD of log volume
  omega_Cl: SD of log clearance
  a: Residual SD (mg/L)
  WT: Body weight (kg)
