# Three ways to lose the same 30% of patients, and what each does to the answer.
#
#   MCAR  they leave for reasons that have nothing to do with their scores
#   MAR   they leave after a bad score, which the trial has seen
#   MNAR  they leave because of a bad score that the trial never sees
#
# Completers alone are a fair sample only under MCAR. A mixed model of all the visits is also right under MAR. Under
# MNAR neither is. Compare the bias in the table of estimates.
title: Three dropout mechanisms side by side
description: |
  A trial in Parkinson's disease loses the same 30% of its patients in three ways: by chance alone (MCAR), after a bad
  score that it has seen (MAR), or because of one that it never sees (MNAR). How biased is an analysis of completers,
  and a mixed model of all the visits?
timeUnit: weeks
replicates: 500
model: models/updrs-dose.txt

sweep:
  dropout:                       # log odds of leaving per point of UPDRS: assumed
    - {mechanism: MCAR, previous: 0, current: 0}
    - {mechanism: MAR, previous: 0.3, current: 0}
    - {mechanism: MNAR, previous: -0.3, current: 0.6}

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
    reliefPerMg: 2.2 / 40

size: 120
outputs:
  updrs: {times: {from: 4, to: 24, by: 4}}
dropout: {mechanism: $mechanism, output: updrs, previous: $previous, current: $current, rate: 0.3}
groups:
  placebo: {covariates: {dose: 0}}
  active: {covariates: {dose: 40}}

outcomes:
  final: {output: updrs, at: 24}       # missing for those who left
endpoints:
  completersMean: {outcome: final, statistic: mean}
analyses:
  completers:
    formula: final ~ group
    contrasts:
      week24: {factor: group, level: active, reference: placebo}
    truth: {week24: -40 * reliefPerMg}
  allVisits:
    formula: updrs ~ factor(time) * group + us(time | id)
    contrasts:
      week24: {factor: group, level: active, reference: placebo, at: {time: 24}}
    truth: {week24: -40 * reliefPerMg}
comparisons:
  completersOnly: {analysis: completers, term: week24, benefit: lower}
  mixedModel: {analysis: allVisits, term: week24, benefit: lower}

# What the report calls things.
labels:
  updrs: Change in total UPDRS (points)
  placebo: Placebo
  active: 40 mg
  mechanism: Dropout mechanism
  dose: Dose (mg)
  final: Change at week 24 (points)
  completersMean: Mean change of completers (points)
  completers: Regression on completers
  allVisits: MMRM of all visits
  week24: Difference at week 24 (points)
  completersOnly: Test of completers
  mixedModel: Test by MMRM
  slope_pop: Typical progression (points in 4 weeks)
  variance_slope: Variance of progression
  relief_pop: Typical relief on placebo (points)
  variance_relief: Variance of relief
  reliefPerMg: Further relief (points per mg)
  ke0: Rate of onset (per 4 weeks)
  a: Residual SD (points)
