# Which dose keeps the trough above target in most patients, when patients forget some of their tablets?
title: Choosing a dose by target attainment under missed doses
description: |
  Which dose keeps the trough above target in most patients, when patients forget some of their tablets? The drug and
  all its values are assumed.
timeUnit: hours
replicates: 100

model: |
  [INDIVIDUAL]
  input = {ka_pop, V_pop, Cl_pop, omega_ka, omega_V, omega_Cl}
  DEFINITION:
  ka = {distribution=logNormal, typical=ka_pop, sd=omega_ka}
  V70 = {distribution=logNormal, typical=V_pop, sd=omega_V}
  Cl70 = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}

  [LONGITUDINAL]
  input = {ka, V70, Cl70, WT}
  EQUATION:
  Cc = pkmodel(ka, V=V70*WT/70, Cl=Cl70*(WT/70)^0.75)

parameters:
  values: {ka_pop: 1, V_pop: 80, Cl_pop: 3, omega_ka: 0.4, omega_V: 0.2, omega_Cl: 0.3}

sweep:
  dailyDose: [200, 300, 400, 500, 600] # mg
  shareMissed: [0, 0.1, 0.3]           # the chance of forgetting any one dose

size: 200
sameSubjects: true                     # both regimens are tried on the same virtual patients
covariates:
  WT: {distribution: lognormal, median: 75, sd: 0.2, min: 40, max: 150}
outputs:
  Cc: {times: {from: 312, to: 336, by: 2}}     # day 14
groups:
  once daily:
    treatments:
      - {amount: $dailyDose, times: {from: 0, to: 312, by: 24}, skip: $shareMissed}
  twice daily:
    treatments:
      - {amount: $dailyDose / 2, times: {from: 0, to: 324, by: 12}, skip: $shareMissed}

outcomes:
  trough: {output: Cc, take: min}
  peak: {output: Cc, take: max}
  covered: {expression: trough >= 1.5}         # mg/L
  tooHigh: {expression: peak > 15}
endpoints:
  attainment: {outcome: covered, statistic: proportion}
  overexposure: {outcome: tooHigh, statistic: proportion}
comparisons:
  # Without a reference, each group's share is set against a fixed margin.
  dosing: {all: [efficacy, safety]}
  efficacy: {endpoint: attainment, test: direct, alternative: greater, margin: 0.9}
  safety: {endpoint: overexposure, test: direct, alternative: less, margin: 0.1}

# What the report calls things.
labels:
  dailyDose: Daily dose (mg)
  shareMissed: Share of doses missed
  WT: Body weight (kg)
  Cc: Concentration (mg/L)
  trough: Trough on day 14 (mg/L)
  peak: Peak on day 14 (mg/L)
  covered: Trough of at least 1.5 mg/L
  tooHigh: Peak above 15 mg/L
  attainment: Share with the trough on target
  overexposure: Share with too high a peak
  dosing: Meeting both targets
  efficacy: Efficacy target
  safety: Safety target
  Cl_pop: Clearance at 70 kg (L/h)
  V_pop: Volume at 70 kg (L)
  omega_Cl: SD of log clearance
  once daily: Once daily
  twice daily: Twice daily
  ka_pop: Absorption rate (1/h)
  omega_ka: SD of log absorption rate
  omega_V: SD of log volume
