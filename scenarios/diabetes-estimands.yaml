# What does a diabetes trial show under three estimands?
title: Three estimands in a diabetes trial
description: |
  A 26-week trial in type 2 diabetes, in which some patients stop their treatment and others need rescue medication.
  The same simulated patients are analysed under three estimands, and by one shortcut. All values are assumed.
timeUnit: weeks
replicates: 1000

variables: {effect: 0.6}         # points of HbA1c at week 26, on treatment and without rescue
nullCheck: {effect: 0}

size: 120
groups: {placebo: {}, active: {}}
responses:
  hba1c:
    type: continuous
    times: [0, 6, 12, 18, 26]
    mean:
      placebo: 8.2
      active: [8.2, 8.2 - 0.55*$effect, 8.2 - 0.85*$effect, 8.2 - 0.95*$effect, 8.2 - $effect]
    sd: [0.8, 0.9, 1.0, 1.05, 1.1]
    correlation: {ar1: 0.8}

intercurrent:
  discontinuation: {rate: {placebo: 0.08, active: 0.2}, stopTreatment: true, follows: placebo, withdraw: 0.4}
  rescue: {when: hba1c > 9, at: [6, 12, 18], shift: {hba1c: -0.9}}

outcomes:
  base: {output: hba1c, at: 0}
  final: {output: hba1c, at: 26}
  controlled: {expression: final < 7.5, ignoreAfter: [discontinuation, rescue], missing: 0}

analyses:
  hypothetical:
    formula: hba1c ~ base*time + group*time + us(time | id)
    where: time > 0
    ignoreAfter: [discontinuation, rescue]
    contrasts:
      week26: {factor: group, level: active, reference: placebo, at: {time: 26}}
    truth: {week26: -$effect}
  policy:
    formula: final ~ base + group
    impute:
      formula: hba1c ~ base*time + group*time + us(time | id)
      where: time > 0
      strategy: jumpToReference
      reference: placebo
      imputations: 20
    contrasts:
      week26: {factor: group, level: active, reference: placebo}
    # This is the difference with `withdraw: 0`, at an effect of 0.6. Find it again if you change the trial.
    truth: {week26: -0.353}
  completers:                    # the shortcut: those who reach week 26 with neither event
    formula: final ~ base + group
    ignoreAfter: [discontinuation, rescue]
    contrasts:
      week26: {factor: group, level: active, reference: placebo}
    truth: {week26: -$effect}

endpoints:
  responders: {outcome: controlled, statistic: proportion}

comparisons:
  hypothetical: {analysis: hypothetical, term: week26, alternative: less, alpha: 0.025}
  policy: {analysis: policy, term: week26, alternative: less, alpha: 0.025}
  composite: {endpoint: responders, reference: placebo, alternative: greater, alpha: 0.025}
  completers: {analysis: completers, term: week26, alternative: less, alpha: 0.025}

# What the report calls things.
labels:
  effect: True fall in HbA1c at week 26 (% points)
  hba1c: HbA1c (%)
  placebo: Placebo
  active: Active
  discontinuation: Discontinuation
  rescue: Rescue medication
  base: Baseline HbA1c (%)
  final: HbA1c at week 26 (%)
  controlled: HbA1c below 7.5% with neither event
  responders: Share of responders
  week26: Difference at week 26 (% points)
  hypothetical: Hypothetical estimand
  policy: Treatment-policy estimand
  composite: Composite estimand
  completers: Completers only
