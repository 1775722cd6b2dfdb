# How many volunteers does a 2 x 2 crossover need to show that a generic tablet is bioequivalent?
title: A bioequivalence crossover
description: |
  How many volunteers does a 2 x 2 crossover need to show that a generic tablet is bioequivalent?

  Everyone takes both tablets, a week apart, in one of two orders. The 90% interval of the test-to-reference ratio
  must lie within 0.80 and 1.25, for both AUC and Cmax. The drug and all its values are assumed.
timeUnit: hours
replicates: 500

model: |
  [INDIVIDUAL]
  input = {ka_pop, omega_ka, gamma_ka, V_pop, omega_V, Cl_pop, omega_Cl, F_pop, gamma_F}
  DEFINITION:
  ; id*occ effects are drawn anew in each period: they are the variability that a crossover cannot remove
  ka = {distribution=logNormal, typical=ka_pop, varlevel={id, id*occ}, sd={omega_ka, gamma_ka}}
  F = {distribution=logNormal, typical=F_pop, varlevel=id*occ, sd=gamma_F}
  V = {distribution=logNormal, typical=V_pop, sd=omega_V}
  Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}

  [LONGITUDINAL]
  input = {ka, F, V, Cl, b}
  EQUATION:
  Cc = pkmodel(ka, p=F, V, Cl)
  DEFINITION:
  concentration = {distribution=normal, prediction=Cc, errorModel=proportional(b)}

parameters:
  values: {ka_pop: 1.2, omega_ka: 0.3, gamma_ka: 0.3, V_pop: 60, omega_V: 0.25, Cl_pop: 8, omega_Cl: 0.35,
           F_pop: 1, gamma_F: 0.18, b: 0.1}

sweep:
  n: [6, 9, 12, 18, 24]          # per sequence
  ratio: [0.9, 0.95, 1]          # the generic's true bioavailability, relative to the reference's

occasions: {times: [0, 168], washout: true}
regimens:                        # times count from the start of the period; the first regimen is the reference
  R:
    treatments: [{amount: 100, times: 0}]
  T:
    treatments: [{amount: 100, times: 0}]
    parameters: {values: {F_pop: $ratio}}
size: $n
outputs:
  concentration: {times: [0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 24, 36], eachOccasion: true}
groups:
  RT: {sequence: [R, T]}
  TR: {sequence: [T, R]}

outcomes:
  auc: {output: concentration, take: auc, occasion: each}
  cmax: {output: concentration, take: max, occasion: each}
analyses:
  # The group is the sequence; the columns period and treatment come with a crossover.
  exposure: {formula: log(auc) ~ group + period + treatment + (1 | id)}
  peak: {formula: log(cmax) ~ group + period + treatment + (1 | id)}
comparisons:
  bioequivalence: {all: [AUC, Cmax]}
  AUC: {analysis: exposure, term: treatmentT, equivalence: [log(0.8), log(1.25)]}
  Cmax: {analysis: peak, term: treatmentT, equivalence: [log(0.8), log(1.25)]}

# What the report calls things.
labels:
  n: Volunteers in each sequence
  ratio: True relative bioavailability
  RT: Reference then test
  TR: Test then reference
  concentration: Concentration (mg/L)
  auc: AUC to 36 hours (mg·h/L)
  cmax: Peak concentration (mg/L)
  exposure: Mixed model of log AUC
  peak: Mixed model of log Cmax
  treatmentT: Log ratio of test to reference
  bioequivalence: Bioequivalence
  AUC: Equivalence in AUC
  Cmax: Equivalence in Cmax
  Cl_pop: Typical clearance (L/h)
  V_pop: Typical volume (L)
  ka_pop: Typical absorption rate (1/h)
  gamma_F: SD of log bioavailability between periods
  omega_ka: SD of log absorption rate between subjects
  gamma_ka: SD of log absorption rate between periods
  omega_V: SD of log volume
  omega_Cl: SD of log clearance
  F_pop: Typical bioavailability
  b: Proportional residual error
