# What do nine trials in rheumatoid arthritis say of each drug, and do their populations explain their differences?
title: A meta-analysis of ACR20 in rheumatoid arthritis (simulated stand-in)
description: |
  What do nine trials in rheumatoid arthritis say of each drug, and do their populations explain their differences?

  The data are a simulated stand-in, made by canakinumab-stand-in.yaml: the share of each arm that reached ACR20, over
  time. canakinumab-from-fit.yaml compares the drugs from this fit.
timeUnit: weeks
model: models/acr20-meta-analysis.txt
levels: {id: trial, occasion: group}    # random effects for each study and each arm; a subject here is a whole arm

data:
  file: data/acr20-simulated.csv
  columns: {trial: STUDY, id: ARM, time: WEEK, group: DRUG}
  define:
    y: sqrt(Narm) * logit(PERCENT / 100)    # on this scale, the error is the same for arms of any size

analyses:
  final:
    method: focei                # no `initial`: starting values are found from the data
    starts: 8                    # and dispersed, to see whether they all lead to one maximum
  sameOnset:                     # adalimumab acts no sooner than the others
    method: focei
    fixed: {beta_T50_adalimumab: 0}
  populations:
    method: focei
    model: models/acr20-covariates.txt

comparisons:
  # A Wald test needs one fit; a likelihood ratio needs the model with the effect and the model without.
  onsetByWald: {analysis: final, term: beta_T50_adalimumab}
  onsetByLikelihood: {analysis: final, against: sameOnset}
  populationsByLikelihood: {analysis: populations, against: final}
  durationByWald: {analysis: populations, term: beta_duration}
  crpByWald: {analysis: populations, term: beta_crp}
  swollenByWald: {analysis: populations, term: beta_swollen}
  canakinumabByWald: {analysis: final, term: beta_canakinumab, benefit: higher}

# What the report calls things.
labels:
  y: Scaled logit of the ACR20 response
  final: Final model
  sameOnset: Model with one onset
  populations: Model with population covariates
  onsetByWald: Onset of adalimumab (Wald)
  onsetByLikelihood: Onset of adalimumab (likelihood ratio)
  populationsByLikelihood: Population covariates (likelihood ratio)
  durationByWald: Disease duration (Wald)
  crpByWald: C-reactive protein (Wald)
  swollenByWald: Swollen joints (Wald)
  canakinumabByWald: Effect of canakinumab (Wald)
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
  beta_duration: Slope on log duration
  beta_crp: Slope on log CRP
  beta_swollen: Slope on log swollen joints
