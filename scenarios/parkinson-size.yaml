# How many patients does a dose-finding trial in early Parkinson's disease need, and for how long?
title: Dose finding in Parkinson's disease, by size and duration
description: |
  How many patients does a dose-finding trial in early Parkinson's disease need, and for how long?

  Every replicate simulates five arms, loses patients, and refits a linear mixed model that tests the dose slope. The
  relief is nearly complete by week 12, so expect a longer trial to add little.
timeUnit: weeks
replicates: 300
model: models/updrs-dose.txt

sweep:
  n: [20, 40, 60, 80]            # per arm
  duration:                      # a longer trial loses more, so these two move together
    - {weeks: 12, lost: 0.10}
    - {weeks: 16, lost: 0.13}
    - {weeks: 20, lost: 0.20}
    - {weeks: 24, lost: 0.20}
  losses:
    - {dropout: none, weight: 0}
    - {dropout: at random, weight: 1}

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
    reliefPerMg: 2.2 / 40        # the new drug: 2.2 points at the top dose

size: $n
outputs:
  updrs: {times: {from: 4, to: $weeks, by: 4}}
# Patients who did worse at their last visit are likelier to leave (0.1 per point is assumed). The intercept that
# loses this share of the whole trial is found for you.
dropout: {mechanism: MAR, output: updrs, previous: 0.1, rate: $weight * $lost}
groups:
  placebo: {covariates: {dose: 0}}
  10 mg: {covariates: {dose: 10}}
  20 mg: {covariates: {dose: 20}}
  30 mg: {covariates: {dose: 30}}
  40 mg: {covariates: {dose: 40}}

# The protocol's analysis is simpler than the model that made the data, as it would be in life.
analyses:
  trend: {formula: updrs ~ time + dose + (1 + time | id)}
comparisons:
  doseResponse: {analysis: trend, term: dose, benefit: lower}

# What the report calls things.
labels:
  n: Subjects in each group
  updrs: Change in total UPDRS (points)
  placebo: Placebo
  weeks: Duration (weeks)
  lost: Share lost
  dropout: Dropout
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
  weight: Factor on the share lost
