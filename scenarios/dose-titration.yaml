# Does titrating to a blood level beat one dose for all?
title: Titrating the dose to a target concentration
description: |
  Does titrating to a blood level beat one dose for all?

  Clearance differs a lot between patients. One arm stays on 200 mg; in the other, a trough level is measured at three
  visits and the dose moves one step towards the target. The drug and all its values are assumed.
timeUnit: days
replicates: 300

model: |
  [INDIVIDUAL]
  input = {V_pop, omega_V, Cl_pop, omega_Cl}
  DEFINITION:
  V = {distribution=logNormal, typical=V_pop, sd=omega_V}
  Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}

  [LONGITUDINAL]
  input = {ka, V, Cl, b}
  EQUATION:
  Cc = pkmodel(ka, V, Cl)
  DEFINITION:
  level = {distribution=logNormal, prediction=Cc, errorModel=constant(b)}

parameters:
  values: {ka: 12, V_pop: 50, omega_V: 0.2, Cl_pop: 20, omega_Cl: 0.5, b: 0.12}    # L and L/day

sweep:
  n: [10, 15, 20, 25, 30]

size: $n
outputs:
  level: {times: [14, 28, 42, 56], beforeDose: true}    # troughs, so a rule decides that same day's dose
groups:
  fixed:
    treatments:
      - {amount: 200, times: {from: 0, to: 55, by: 1}}
  titrated:
    treatments:
      - amount: 200
        times: {from: 0, to: 55, by: 1}
        titration:
          at: [14, 28, 42]
          steps: [50, 100, 150, 200, 300, 400, 600]     # the doses that there are
          rules:                                        # the first that applies is followed
            - {when: level > 12, action: lower}
            - {when: level < 6, action: raise}

outcomes:
  finalLevel: {output: level, at: 56}
  onTarget: {expression: finalLevel >= 6 && finalLevel <= 12}    # mg/L
  finalDose: {doses: last}                              # the doses received are outcomes too
endpoints:
  shareOnTarget: {outcome: onTarget, statistic: proportion}
  meanFinalDose: {outcome: finalDose, statistic: mean}
comparisons:
  titration: {endpoint: shareOnTarget, reference: fixed, benefit: higher}

# What the report calls things.
labels:
  n: Subjects in each group
  level: Trough level (mg/L)
  fixed: Fixed dose
  titrated: Titrated dose
  finalLevel: Trough at day 56 (mg/L)
  onTarget: Trough within 6 to 12 mg/L
  finalDose: Last dose (mg)
  shareOnTarget: Share on target
  meanFinalDose: Mean last dose (mg)
  titration: Test of titration
  Cl_pop: Typical clearance (L/day)
  V_pop: Typical volume (L)
  omega_Cl: SD of log clearance
  omega_V: SD of log volume
  ka: Absorption rate (1/day)
  b: Residual SD of log level
