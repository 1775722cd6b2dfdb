# Progression-free and overall survival share one alpha, and the last look waits for more deaths if survival is promising.
title: PFS and OS under a graph, with a promising zone
description: |
  Progression-free and overall survival share one alpha, and the last look waits for more deaths if survival is
  promising.

  The protocol is invented, and all its values are assumed.
replicates: 1000
timeUnit: months

variables:
  progressionRatio: 0.55      # the hazard ratios of progression and of death
  deathRatio: 0.68
sweep:
  mostDeaths: [200, 270]      # 200 is the plan, and so the design without a promising zone
nullCheck: {progressionRatio: 1, deathRatio: 1}

size: 165
groups: {control: {}, active: {}}
responses:
  progression: {type: event, median: 9, hazardRatio: {control: 1, active: $progressionRatio}, terminal: false}
  death: {type: event, median: 18, hazardRatio: {control: 1, active: $deathRatio}, terminal: true}
responseCorrelations: [[progression, death, 0.5]]
accrual: {duration: 20}

outcomes:
  timeToProgression: {output: progression, take: timeToEvent}
  os: {output: death, take: timeToEvent}
  pfs: {firstOf: [timeToProgression, os]}
endpoints:
  medianPfs: {outcome: pfs, statistic: medianSurvival}
  medianOs: {outcome: os, statistic: medianSurvival}

looks:
  each:
    - {events: {pfs: 140}}    # an interim analysis of both
    - {events: {pfs: 210}}    # the final analysis of PFS
    - {events: {os: 200}}     # the final analysis of OS

comparisons:
  onPfs:
    endpoint: medianPfs
    reference: control
    alternative: less
    spending: obrien-fleming
    fractions: [140 / 210, 1]
  onOs:
    endpoint: medianOs
    reference: control
    alternative: less
    spending: obrien-fleming
    fractions: [0.4, 0.65, 1]       # the shares of the 200 deaths that are expected at the looks
    combination: inverse-normal     # keeps those weights, however many deaths the last stage gets

testing:
  alpha: 0.025
  weights: {onPfs: 0.2, onOs: 0.8}
  edges: {onPfs: {onOs: 1}, onOs: {onPfs: 1}}

adapt:
  - {look: 2, comparison: onOs, resize: {conditionalPower: 0.9, zone: [0.3, 0.9], max: $mostDeaths}}

# What the report calls things.
labels:
  progressionRatio: Hazard ratio of progression
  deathRatio: Hazard ratio of death
  mostDeaths: Most deaths awaited
  control: Control
  active: Active
  progression: Progression
  death: Death
  timeToProgression: Time to progression (months)
  os: Overall survival (months)
  pfs: Progression-free survival (months)
  medianPfs: Median PFS (months)
  medianOs: Median OS (months)
  onPfs: PFS test
  onOs: OS test
