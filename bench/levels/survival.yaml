# Simulated trials with no effect: the false positives of the weighted log-rank, MaxCombo and RMST tests.
title: Levels of the tests of times to event
replicates: 20000
seed: 1
sweep:
  n: [30, 200]
size: $n
groups: {control: {}, active: {}}
covariates:
  risk: {categories: {0: 0.6, 1: 0.4}}
responses:
  death: {type: event, median: 12, hazardRatio: 1 + risk, until: 30}
dropout: {mechanism: MCAR, rate: 0.1, per: 12}
outcomes:
  os: {output: death, take: timeToEvent}
endpoints:
  median: {outcome: os, statistic: medianSurvival}
  area: {outcome: os, statistic: rmst, at: 18}
comparisons:
  logrank: &test {endpoint: median, reference: control, alternative: less, alpha: 0.025}
  early: {<<: *test, weights: [1, 0]}
  late: {<<: *test, weights: [0, 1]}
  lateStratified: {<<: *test, weights: [0, 1], strata: [risk]}
  maxcombo: {<<: *test, test: maxcombo, weights: [[0, 0], [0, 1], [1, 0], [1, 1]]}
  rmst: {<<: *test, endpoint: area, alternative: greater}
