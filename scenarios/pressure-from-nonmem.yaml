# How many patients does a four-week trial of 40 mg a day need, given a NONMEM model of single doses?
title: From a NONMEM run to a powered trial
description: |
  How many patients does a four-week trial of 40 mg a day need, given a NONMEM model of single doses?

  The drug is invented, and the data behind the estimates are simulated. Each replicate draws its own parameters from
  the fit of models/pressure.ctl, so the rate of success is assurance.
timeUnit: hours
replicates: 1000
model: models/pressure.ctl

variables:
  fit: data/pressure-fit.json    # for a run of NONMEM's own, name its stream here
sweep:
  n: [15, 20, 30, 40, 60]        # per arm

parameters: {source: population-uncertain, from: $fit}
covariates:
  WT: {distribution: lognormal, median: 85, sd: 0.18}

size: $n
groups:
  placebo: {}
  40 mg:
    treatments: [{amount: 40, times: {from: 0, to: 648, by: 24}}]
outputs:
  pressure: {variable: Y, items: {FLAG: 2}, times: [0, 336, 672], beforeDose: true}

outcomes:
  change: {output: pressure, at: 672, change: difference}
endpoints:
  meanChange: {outcome: change, statistic: mean}
comparisons:
  trough: {endpoint: meanChange, reference: placebo, alternative: less, alpha: 0.025}

# What the report calls things.
labels:
  n: Subjects in each group
  WT: Body weight (kg)
  placebo: Placebo
  pressure: Blood pressure at trough (mmHg)
  change: Change at four weeks (mmHg)
  meanChange: Mean change at four weeks (mmHg)
  trough: Test of trough pressure
