# A six-week depression trial that loses 35% of its placebo patients and 20% of those on the drug. Three analyses of
# the change at week 6 are compared for bias, false positives and power, under three reasons for leaving:
#
#   MCAR  chance alone
#   MAR   a bad score at the last visit, which the trial has seen
#   MNAR  a bad score at the visit that is missed, which it never sees
#
# Carrying the last value forward stops the recovery of those who leave, so it flatters the arm that keeps its
# patients, even under MCAR: its high power comes with false positives. Completers are a fair sample only under MCAR.
# The MMRM is right under MCAR and MAR. Under MNAR none of the three is. All values are assumed.
title: MMRM, last value carried forward and completers in a depression trial
description: |
  A six-week depression trial loses 35% of its placebo patients and 20% of those on the drug. Three analyses of the
  change at week 6 are compared for bias, false positives and power. Patients leave by chance alone (MCAR), after a
  bad score that the trial has seen (MAR), or because of one that it never sees (MNAR). All values are assumed.
timeUnit: weeks
replicates: 500
model: models/depression.txt

variables: {effect: -2.5}        # points of HAMD-17 at week 6
nullCheck: {effect: 0}           # runs every point again with a drug that does nothing
sweep:
  dropout:                       # log odds of leaving per point of HAMD-17
    - {mechanism: MCAR, previous: 0, current: 0}
    - {mechanism: MAR, previous: 0.2, current: 0}
    - {mechanism: MNAR, previous: 0, current: 0.2}

parameters:
  values:
    entry_pop: 24
    omega_entry: 3
    recovery_pop: -9
    omega_recovery: 5
    drugEffect: $effect
    onset: 0.3
    a: 2.5

size: 100
outputs:
  hamd: {times: [0, 1, 2, 4, 6]}
groups:
  placebo:
    covariates: {treated: 0}
    dropout: {mechanism: $mechanism, output: hamd, previous: $previous, current: $current, rate: 0.35}
  drug:
    covariates: {treated: 1}
    dropout: {mechanism: $mechanism, output: hamd, previous: $previous, current: $current, rate: 0.2}

outcomes:
  baseline: {output: hamd, at: 0}
  change: {output: hamd, at: 6, change: difference}                   # missing for those who left
  carried: {output: hamd, at: 6, change: difference, missing: last}

analyses:
  mmrm:
    # The usual primary analysis. us() leaves the covariance of the visits free, and makes time a factor.
    formula: I(hamd - baseline) ~ baseline * time + group * time + us(time | id)
    where: time > 0
    contrasts:
      week6: {factor: group, level: drug, reference: placebo, at: {time: 6}}
    truth: {week6: drugEffect}
  lastValue:                     # the contrast repeats the term groupdrug, so that one chart shows all three
    formula: carried ~ baseline + group
    contrasts:
      week6: {factor: group, level: drug, reference: placebo}
    truth: {week6: drugEffect}
  completers:
    formula: change ~ baseline + group
    contrasts:
      week6: {factor: group, level: drug, reference: placebo}
    truth: {week6: drugEffect}

comparisons:
  mmrm: {analysis: mmrm, term: week6, alternative: less, alpha: 0.025}
  lastValue: {analysis: lastValue, term: week6, alternative: less, alpha: 0.025}
  completers: {analysis: completers, term: week6, alternative: less, alpha: 0.025}

# What the report calls things.
labels:
  effect: True effect at week 6 (HAMD-17 points)
  mechanism: Dropout mechanism
  hamd: HAMD-17 (points)
  placebo: Placebo
  drug: Drug
  baseline: Baseline HAMD-17 (points)
  change: Change at week 6 (points)
  carried: Change with the last value carried forward (points)
  mmrm: MMRM
  lastValue: Last value carried forward
  completers: Completers only
  week6: Difference at week 6 (points)
  treated: On the drug
  entry_pop: Typical score at entry (points)
  omega_entry: SD of the score at entry
  recovery_pop: Typical change on placebo (points)
  omega_recovery: SD of the change
  drugEffect: Further change on the drug (points)
  onset: Rate of onset (1/week)
  a: Residual SD (points)
