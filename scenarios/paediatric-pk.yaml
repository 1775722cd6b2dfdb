# How many children does a PK study need?
#
# Here success is precision, not a test: the 95% interval of clearance and of volume must lie within 60% and 140% of
# the estimate. Each child gives only three samples, so a population model is refitted in every replicate.
# The drug and all its values are assumed.
title: A paediatric PK study sized for precision
timeUnit: hours
replicates: 300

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
  n: [6, 8, 10, 12, 16, 20]

covariates:
  AGE: {distribution: uniform, min: 2, max: 12}
  WT: {distribution: lognormal, median: 7 + 2.7*AGE, sd: 0.15}    # weight, given age
treatments:
  - amount: min(5*WT, 200)       # 5 mg/kg, up to the adult dose
    times: 0
outputs:
  concentration: {times: [1, 4, 12]}
visits:                          # children are not sampled on the minute; the fit sees the actual times
  - {times: 1, window: 0.5}
  - {times: [4, 12], window: 2}
groups:
  children: {size: $n}

analyses:
  population: {method: focei, fixed: {ka: 1.5}}    # absorption is taken from adults
comparisons:
  precision: {all: [clearance, volume]}
  clearance: {analysis: population, term: Cl_pop, precision: [0.6, 1.4]}
  volume: {analysis: population, term: V_pop, precision: [0.6, 1.4]}
