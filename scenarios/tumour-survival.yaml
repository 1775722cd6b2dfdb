# If a drug shrinks tumours by this much, will a trial see patients live longer?
title: From tumour shrinkage to survival
description: |
  If a drug shrinks tumours by this much, will a trial see patients live longer?

  The drug kills tumour cells until resistance sets in, and the hazard of death follows the tumour's size. The trial
  is judged both on shrinkage at week 12 and on survival. All values are assumed.
timeUnit: weeks
replicates: 300

model: |
  [INDIVIDUAL]
  input = {size_pop, omega_size, growth_pop, omega_growth, kill_pop, omega_kill}
  DEFINITION:
  size = {distribution=logNormal, typical=size_pop, sd=omega_size}
  growth = {distribution=logNormal, typical=growth_pop, sd=omega_growth}
  kill = {distribution=logNormal, typical=kill_pop, sd=omega_kill}

  [LONGITUDINAL]
  input = {size, growth, kill, resistance, largest, hazard70, power, b, exposure}
  EQUATION:
  t_0 = 0
  tumour_0 = size
  ddt_tumour = (growth*(1 - tumour/largest) - exposure*kill*exp(-resistance*t))*tumour
  h = hazard70*(tumour/70)^power
  DEFINITION:
  diameter = {distribution=logNormal, prediction=tumour, errorModel=constant(b)}
  death = {type=event, maxEventNumber=1, hazard=h}

parameters:
  values:
    size_pop: 70                 # the sum of diameters, in mm
    omega_size: 0.4
    growth_pop: 0.015
    omega_growth: 0.5
    kill_pop: 0.02
    omega_kill: 0.6
    resistance: 0.04
    largest: 400
    hazard70: 0.011              # per week, at 70 mm
    power: 1
    b: 0.1

sweep:
  potency: [1.25, 1.5, 2, 2.5]   # the new drug's kill rate, relative to the standard's

size: 150
outputs:
  diameter: {times: {from: 0, to: 48, by: 6}}
  death: {until: 104, terminal: true}          # no scans after it
dropout: {mechanism: MCAR, rate: 0.1}          # lost to follow-up, which censors the survival time
groups:
  standard: {covariates: {exposure: 1}}
  new: {covariates: {exposure: $potency}}

outcomes:
  shrinkage: {output: diameter, at: 12, change: percent}
  responder: {expression: shrinkage <= -30, missing: 0}    # those who died or left are non-responders
  lifetime: {output: death, take: timeToEvent}
endpoints:
  responseRate: {outcome: responder, statistic: proportion}
  medianSurvival: {outcome: lifetime, statistic: medianSurvival}
comparisons:
  survival: {endpoint: medianSurvival, reference: standard, alternative: less, alpha: 0.025}    # log-rank
  response: {endpoint: responseRate, reference: standard, alternative: greater, alpha: 0.025}   # Fisher

# What the report calls things.
labels:
  potency: Kill rate relative to standard
  standard: Standard
  new: New drug
  diameter: Sum of diameters (mm)
  death: Death
  shrinkage: Change in size at week 12 (%)
  responder: Shrinkage of 30% or more
  lifetime: Overall survival (weeks)
  responseRate: Share who respond
  medianSurvival: Median survival (weeks)
  survival: Survival test
  response: Response test
  size_pop: Typical size at entry (mm)
  growth_pop: Typical growth rate (1/week)
  kill_pop: Typical kill rate (1/week)
  exposure: Factor on the kill rate
  omega_size: SD of log size
  omega_growth: SD of log growth rate
  omega_kill: SD of log kill rate
  resistance: Rate of resistance (1/week)
  largest: Largest size (mm)
  hazard70: Hazard at 70 mm (1/week)
  power: Exponent of size in the hazard
  b: Residual SD of log size
