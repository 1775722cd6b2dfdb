# Makes the simulated stand-in for 15 years of glucose clamp studies in rats, whose data are not public.
#
# The totals are the published ones: 59 studies, 69 analogues and 2,567 rats, of which 885, in 52 studies, had human
# insulin. How they are spread over the studies is assumed. docs/case-studies/insulin.md has the command that writes
# data/clamp-history-simulated.csv from this scenario's records.
title: A simulated history of 59 glucose clamp studies
description: |
  A simulated stand-in for 15 years of glucose clamp studies in rats, whose data are not public. The totals are the
  published ones, and their spread over the studies is assumed. A subject here is a study, and a group is a kind of
  study.
timeUnit: rat number
model: models/clamp-series.txt

parameters:
  values:                        # logED50_pop is published; the rest is assumed
    d_pop: 30
    omega_d: 3
    logED50_pop: 3.1
    omega_logED50: 0.2
    corr_d_logED50: 0.3
    b: 1.8
    logRho_pop: -0.5
    omega_logRho: 0.4            # each analogue has its own potency
    a: 3

# A subject here is a study, and a group is a kind of study.
groups:
  usual:
    size: 36
    covariates: {controls: 17, perAnalogue: 24}
    outputs: {GIR: &rats41 {times: {from: 1, to: 41, by: 1}}, logdose: *rats41, insulin: *rats41}
  two analogues:
    size: 10
    covariates: {controls: 17, perAnalogue: 24}
    outputs: {GIR: &rats65 {times: {from: 1, to: 65, by: 1}}, logdose: *rats65, insulin: *rats65}
  larger:
    size: 5
    covariates: {controls: 17, perAnalogue: 26}
    outputs: {GIR: &rats43 {times: {from: 1, to: 43, by: 1}}, logdose: *rats43, insulin: *rats43}
  largest:
    size: 1
    covariates: {controls: 18, perAnalogue: 26}
    outputs: {GIR: &rats44 {times: {from: 1, to: 44, by: 1}}, logdose: *rats44, insulin: *rats44}
  no controls:
    size: 7
    covariates: {controls: 0, perAnalogue: 26}
    outputs: {GIR: &rats26 {times: {from: 1, to: 26, by: 1}}, logdose: *rats26, insulin: *rats26}

# What the report calls things.
labels:
  GIR: Glucose infusion rate (mg/kg/min)
  logdose: Log dose
  insulin: Insulin given
  controls: Control rats
  perAnalogue: Rats for each analogue
  usual: Usual studies
  larger: Larger studies
  largest: Largest study
  two analogues: Studies of two analogues
  no controls: Studies without controls
  d_pop: Typical greatest rate (mg/kg/min)
  omega_d: SD of the greatest rate
  logED50_pop: Typical log ED50
  omega_logED50: SD of log ED50
  corr_d_logED50: Correlation of greatest rate and log ED50
  b: Steepness
  a: Residual SD (mg/kg/min)
