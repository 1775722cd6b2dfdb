# How many patients does a dose-finding trial in Parkinson's disease need, given all that we do not know of the disease?
title: Dose finding in Parkinson's disease, from the posterior of simulated stand-ins
description: |
  How many patients does a dose-finding trial in Parkinson's disease need, given all that we do not know of the
  disease?

  This is the trial of parkinson-size.yaml, with its dropout. Each replicate takes the course of the disease from one
  posterior draw of parkinson-borrowing.yaml, at a weight of 0.5. That fit is of simulated stand-ins.
timeUnit: weeks
replicates: 300
model: models/updrs-trial.txt

variables:
  fit: data/parkinson-posterior.json    # to use a fit of your own: --set fit=FOLDER/result.json
  effect: 2.2                    # points of relief at 40 mg
sweep:
  n: [20, 40, 60, 80]            # per arm
  duration:
    - {weeks: 12, lost: 0.10}
    - {weeks: 16, lost: 0.13}
    - {weeks: 20, lost: 0.20}
    - {weeks: 24, lost: 0.20}
nullCheck: {effect: 0}

parameters:
  source: population-uncertain
  from: $fit
  analysis: half
  values: {drugOnSlope: 0, drugOnRelief: $effect}    # the new drug only relieves; these are not drawn

size: $n
outputs:
  updrs: {times: {from: 4, to: $weeks, by: 4}}
dropout: {mechanism: MAR, output: updrs, previous: 0.1, rate: $lost}    # 0.1 per point is assumed
groups:                          # TRT is the share of the top dose
  placebo: {covariates: {TRT: 0}}
  10 mg: {covariates: {TRT: 0.25}}
  20 mg: {covariates: {TRT: 0.5}}
  30 mg: {covariates: {TRT: 0.75}}
  40 mg: {covariates: {TRT: 1}}

analyses:
  trend: {formula: updrs ~ time + TRT + (1 + time | id)}
comparisons:
  doseResponse: {analysis: trend, term: TRT, benefit: lower}

# What the report calls things.
labels:
  n: Subjects in each group
  updrs: Change in total UPDRS (points)
  placebo: Placebo
  effect: True relief at 40 mg (points)
  weeks: Duration (weeks)
  lost: Share lost
  trend: Linear mixed model
  doseResponse: Dose-response test
  drugOnSlope: Drug effect on progression (points in 4 weeks)
  drugOnRelief: Drug effect on relief (points)
  TRT: Share of the top dose
