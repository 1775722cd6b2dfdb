# Which test best finds an effect on survival that starts late?
title: A delayed effect with switching, by log-rank, MaxCombo and RMST
description: |
  An immunotherapy whose effect on survival starts late, in a trial whose control patients may switch to it. Three
  tests are made of the same trials. All values are assumed.
timeUnit: months
replicates: 2000

variables: {lateRatio: 0.6}
sweep:
  switching: [0, 0.4]         # the share of control patients who switch when they progress
nullCheck: {lateRatio: 1}

size: 250
groups: {chemotherapy: {}, immunotherapy: {}}
responses:
  progression: {type: event, median: {chemotherapy: 6, immunotherapy: 8}, until: 60, terminal: false}
  death:
    type: event
    median: 12
    breaks: [4]               # no effect for four months
    hazardRatio: {chemotherapy: 1, immunotherapy: [1, $lateRatio]}
    until: 60
    terminal: true
responseCorrelations: [[progression, death, 0.5]]

intercurrent:
  switch:
    when: progression == 1
    probability: {chemotherapy: $switching, immunotherapy: 0}
    follows: immunotherapy    # its hazard from then on, by the time since randomisation

accrual: {duration: 18}
dropout: {mechanism: MCAR, rate: 0.05, per: 12}
looks: {by: events, output: death, at: [350]}

# Deaths after a switch count: this is the treatment-policy estimand.
outcomes:
  overallSurvival: {output: death, take: timeToEvent}
endpoints:
  medianSurvival: {outcome: overallSurvival, statistic: medianSurvival}
  monthsAlive: {outcome: overallSurvival, statistic: rmst, at: 24}
comparisons:
  logrank: {endpoint: medianSurvival, reference: chemotherapy, alternative: less, alpha: 0.025}
  maxcombo:
    endpoint: medianSurvival
    reference: chemotherapy
    test: maxcombo
    weights: [[0, 0], [0, 1], [1, 0], [1, 1]]
    alternative: less
    alpha: 0.025
  rmst: {endpoint: monthsAlive, reference: chemotherapy, alternative: greater, alpha: 0.025}

# What the report calls things.
labels:
  lateRatio: Hazard ratio after month 4
  switching: Chance of a switch
  chemotherapy: Chemotherapy
  immunotherapy: Immunotherapy
  progression: Progression
  death: Death
  switch: Switch to immunotherapy
  overallSurvival: Overall survival (months)
  medianSurvival: Median survival (months)
  monthsAlive: Mean months alive of the first 24
  logrank: Log-rank test
  maxcombo: MaxCombo test
  rmst: RMST test
