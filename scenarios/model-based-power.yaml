# How many patients does a model of all the visits save, against a t test at the last one?
title: Model-based against end-of-trial analysis
description: |
  How many patients does a model of all the visits save, against a t test at the last one?

  One trial in early Parkinson's disease is analysed both ways, which gives two power curves. The model fitted is the
  one that made the data, so this is the most that it can gain. The null check shows that neither way cheats.
timeUnit: weeks
replicates: 200
model: models/updrs-dose.txt

variables: {effect: 2.2}         # points of relief at 40 mg
sweep:
  n: [30, 60, 90, 150, 240]      # per arm
nullCheck: {effect: 0}

parameters:
  values:                        # as in parkinson-size.yaml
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
  40 mg: {covariates: {dose: 40}}

outcomes:
  week24: {output: updrs, at: 24}      # missing for those who left
endpoints:
  meanChange: {outcome: week24, statistic: mean}
analyses:
  course: {method: focei}        # refits the scenario's model to every visit of every patient
comparisons:
  modelBased: {analysis: course, term: reliefPerMg, alternative: greater, alpha: 0.025}
  endOfTrial: {endpoint: meanChange, reference: placebo, alternative: less, alpha: 0.025}

# What the report calls things.
labels:
  n: Subjects in each group
  updrs: Change in total UPDRS (points)
  placebo: Placebo
  effect: True relief at 40 mg (points)
  dose: Dose (mg)
  week24: Change at week 24 (points)
  meanChange: Mean change at week 24 (points)
  course: Model of all visits
  reliefPerMg: Relief (points per mg)
  modelBased: Model-based test
  endOfTrial: End-of-trial t test
  slope_pop: Typical progression (points in 4 weeks)
  variance_slope: Variance of progression
  relief_pop: Typical relief on placebo (points)
  variance_relief: Variance of relief
  ke0: Onset rate of relief (per 4 weeks)
  a: Residual SD (points)
