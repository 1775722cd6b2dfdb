# The question of canakinumab-vs-market.yaml, asked of our own fit: is canakinumab likely to be the better drug?
title: Canakinumab against the market, from the fit of a simulated stand-in
description: |
  The question of canakinumab-vs-market.yaml, asked of our own fit: is canakinumab likely to be the better drug?

  Each replicate draws the parameters from the whole covariance matrix of canakinumab-fit.yaml, correlations included.
  That fit is of a simulated stand-in, so the answer shows the method and says nothing about the real drugs.
timeUnit: weeks
replicates: 40000
model: models/acr20-meta-analysis.txt

variables:
  fit: data/acr20-fit.json       # to use a fit of your own: --set fit=FOLDER/result.json

parameters:
  source: typical-uncertain
  from: $fit
  analysis: final
  scales: {gamma_arm: log}       # 15 arms barely fix this SD, so its scale must be confirmed; typical arms do not use it

size: 1                          # one typical arm of each drug
regressors: {Narm: 200}          # the model needs an arm's size, though a typical arm does not depend on it
outputs:
  ACR20: {times: {from: 0, to: 52, by: 4}}
groups:
  canakinumab: {covariates: {DRUG: canakinumab}}
  abatacept: {covariates: {DRUG: abatacept}}
  adalimumab: {covariates: {DRUG: adalimumab}}
  placebo: {covariates: {DRUG: placebo}}

outcomes:
  week52: {output: ACR20, at: 52}
endpoints:
  response: {outcome: week52, statistic: mean}
comparisons:
  # No test: canakinumab wins whenever the other drug's response is less than its own.
  canakinumabIsBetter: {endpoint: response, reference: canakinumab, test: direct, alternative: less}

# What the report calls things.
labels:
  canakinumab: Canakinumab
  abatacept: Abatacept
  adalimumab: Adalimumab
  placebo: Placebo
  ACR20: Share with an ACR20 response
  week52: Share responding at week 52
  response: Typical share responding at week 52
  canakinumabIsBetter: Superiority of canakinumab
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
