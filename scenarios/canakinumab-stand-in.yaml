# Makes the simulated stand-in for a meta-analysis in rheumatoid arthritis, whose 9 studies and 15 arms are not public.
#
# Each design point is one study's design, and each replicate one draw of a study. Points share their random numbers,
# so study k is replicate k of point k. docs/case-studies/canakinumab.md has the command that picks those records and
# writes data/acr20-simulated.csv.
title: A simulated stand-in for nine trials in rheumatoid arthritis
description: |
  A simulated stand-in for a meta-analysis in rheumatoid arthritis, whose 9 studies and 15 arms are not public. Each
  design point is one study's design, and a subject here is a whole arm.
timeUnit: weeks
replicates: 9
model: models/acr20-meta-analysis.txt
levels: {id: trial, occasion: group}    # one study effect for each replicate, and one arm effect for each group

sweep:
  study:                         # all assumed; `controlled: 0` is a study with no placebo arm
    - {drug: abatacept, patients: 115, controlled: 1, weeks: 52}
    - {drug: abatacept, patients: 330, controlled: 1, weeks: 52}
    - {drug: abatacept, patients: 155, controlled: 0, weeks: 24}
    - {drug: abatacept, patients: 320, controlled: 0, weeks: 52}
    - {drug: adalimumab, patients: 130, controlled: 1, weeks: 24}
    - {drug: adalimumab, patients: 200, controlled: 1, weeks: 52}
    - {drug: adalimumab, patients: 65, controlled: 1, weeks: 24}
    - {drug: adalimumab, patients: 320, controlled: 0, weeks: 52}
    - {drug: canakinumab, patients: 70, controlled: 1, weeks: 12}

parameters:
  values:                        # as in canakinumab-vs-market.yaml
    Emax_pop: 0.416792
    beta_abatacept: 1.701453
    beta_adalimumab: 1.124958
    beta_canakinumab: 1.104487
    T50_pop: 4.075782
    beta_T50_adalimumab: -0.754034
    omega_study: 0.253263
    gamma_arm: 2.004535
    a: 2.466289

covariates:                      # an arm's means at entry. They are assumed, and have no effect on the response
  DURATION: {distribution: lognormal, median: 8, sd: 0.25}    # years of disease
  CRP: {distribution: lognormal, median: 2.5, sd: 0.3}        # C-reactive protein, mg/dL
  SWOLLEN: {distribution: lognormal, median: 18, sd: 0.15}    # swollen joints
regressors: {Narm: $patients}
outputs:
  y: {times: {from: 4, to: $weeks, by: 4}}
groups:                          # a subject here is a whole arm
  placebo: {size: $controlled, covariates: {DRUG: placebo}}
  active: {size: 1, covariates: {DRUG: $drug}}

# What the report calls things.
labels:
  drug: Drug
  patients: Patients in each arm
  controlled: Placebo arms
  weeks: Duration (weeks)
  y: Scaled logit of the ACR20 response
  DURATION: Disease duration (years)
  CRP: C-reactive protein (mg/dL)
  SWOLLEN: Swollen joints
  placebo: Placebo
  active: Active drug
  Emax_pop: Plateau on placebo (share)
  beta_abatacept: Log odds ratio of abatacept
  beta_adalimumab: Log odds ratio of adalimumab
  beta_canakinumab: Log odds ratio of canakinumab
  T50_pop: Time to half the plateau (weeks)
  beta_T50_adalimumab: Log ratio of adalimumab's onset time
  omega_study: SD between studies (logit)
  gamma_arm: SD between arms (scaled logit)
  a: Residual SD (scaled logit)
  DRUG: Drug given
  Narm: Size of the arm
