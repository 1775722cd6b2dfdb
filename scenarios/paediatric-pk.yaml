# How many children does a PK study need, when should they be sampled, and do their doses match the adults' exposure?
title: A paediatric PK study sized for precision
description: |
  How many children does a PK study need, when should they be sampled, and do their doses match the adults' exposure?

  Here success is precision, not a test: the 95% interval of clearance and of volume must lie within 60% and 140% of
  the estimate. Each child gives only three samples, at the times that tell most about those two. A population model
  is refitted in every replicate, beside the standard errors that the design is expected to give. The drug and all its
  values are assumed.
timeUnit: hours
replicates: 100

model: |
  [INDIVIDUAL]
  input = {V_pop, omega_V, Cl_pop, omega_Cl}
  DEFINITION:
  V70 = {distribution=logNormal, typical=V_pop, sd=omega_V}
  Cl70 = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}

  [LONGITUDINAL]
  input = {ka, V70, Cl70, WT, b}
  EQUATION:
  Cc = pkmodel(ka, V=V70*WT/70, Cl=Cl70*(WT/70)^0.75)
  DEFINITION:
  concentration = {distribution=logNormal, prediction=Cc, errorModel=constant(b)}

parameters:
  values: {ka: 1.5, V_pop: 60, omega_V: 0.45, Cl_pop: 8, omega_Cl: 0.55, b: 0.2}

sweep:
  n: [4, 6]                      # children in each weight band

outputs:
  Cc: {times: [0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24]}  # the true curve, for exposure; no analysis reads it
groups:
  adults:                        # simulated as the reference for exposure, and not sampled
    size: 20
    covariates: {WT: {distribution: lognormal, median: 75, sd: 0.18}}
    treatments: [{amount: 200, times: 0}]
  10 to 20 kg:
    size: $n
    covariates: {WT: {distribution: uniform, min: 10, max: 20}}
    treatments: [{amount: 50, times: 0}]
    outputs: &sampled {concentration: {times: [2, 4, 6]}}
  20 to 30 kg:
    size: $n
    covariates: {WT: {distribution: uniform, min: 20, max: 30}}
    treatments: [{amount: 75, times: 0}]
    outputs: *sampled
  30 to 45 kg:
    size: $n
    covariates: {WT: {distribution: uniform, min: 30, max: 45}}
    treatments: [{amount: 125, times: 0}]
    outputs: *sampled

outcomes:
  exposure: {output: Cc, take: auc}

analyses:                        # absorption is taken from adults
  population: {method: focei, fixed: {ka: 1.5}}
  design: {method: fisher, fixed: {ka: 1.5}}
optimize: {analysis: design, output: concentration, between: [0.5, 12], by: 0.5, terms: [Cl_pop, V_pop]}

comparisons:
  precision: {all: [clearance, volume]}
  clearance: {analysis: population, term: Cl_pop, precision: [0.6, 1.4]}
  volume: {analysis: population, term: V_pop, precision: [0.6, 1.4]}

# What the report calls things.
labels:
  n: Children in each weight band
  adults: Adults
  WT: Body weight (kg)
  Cc: True concentration (mg/L)
  concentration: Measured concentration (mg/L)
  exposure: AUC to 24 hours (mg·h/L)
  population: Population fit
  design: Expected information
  Cl_pop: Clearance at 70 kg (L/h)
  V_pop: Volume at 70 kg (L)
  precision: Precision of both
  clearance: Precision of clearance
  volume: Precision of volume
  ka: Absorption rate (1/h)
  omega_V: SD of log volume
  omega_Cl: SD of log clearance
  b: Residual SD of log concentration
