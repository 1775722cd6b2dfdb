# Is canakinumab likely to beat the drugs already sold for rheumatoid arthritis?
title: Canakinumab against the market in rheumatoid arthritis
description: |
  Is canakinumab likely to beat the drugs already sold for rheumatoid arthritis?

  A meta-analysis has estimated each drug's response, but not exactly. Each replicate draws one plausible set of
  parameters and asks whether canakinumab is then the better drug at week 52. No patients are simulated: the answer is
  about the drugs, not about a trial.
timeUnit: weeks
replicates: 20000                # enough for each share to be within a point
model: models/acr20-meta-analysis.txt

parameters:
  source: typical-uncertain      # parameters are drawn once per replicate; random effects are zero
  values:                        # Bracis et al., CPT:PSP 2026;15:e70158, Table S5, as quoted by FeRx-NLME/ferx-core
    Emax_pop: 0.416792
    beta_abatacept: 1.701453
    beta_adalimumab: 1.124958
    beta_canakinumab: 1.104487
    T50_pop: 4.075782
    beta_T50_adalimumab: -0.754034
    omega_study: 0.253263
    gamma_arm: 2.004535
    a: 2.466289
  standardErrors:                # their correlations are unpublished, so the draws are independent
    beta_abatacept: 0.139
    beta_canakinumab: 0.42       # by far the least certain
    Emax_pop: 0.033              # this and the next three are from ferx-core's NONMEM refit
    beta_adalimumab: 0.134
    T50_pop: 0.227
    beta_T50_adalimumab: 0.120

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
  superiority: {endpoint: response, reference: canakinumab, test: direct, alternative: less}

# What the report calls things.
labels:
  canakinumab: Canakinumab
  abatacept: Abatacept
  adalimumab: Adalimumab
  placebo: Placebo
  ACR20: Share with an ACR20 response
  week52: Share responding at week 52
  response: Typical share responding at week 52
  superiority: Superiority of canakinumab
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
