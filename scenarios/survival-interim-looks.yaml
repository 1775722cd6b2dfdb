# An event-driven survival trial of an antibody, with two interim analyses.
title: Survival with interim looks, at two doses
description: |
  An event-driven survival trial of an antibody, with two interim analyses.

  No hazard ratio is assumed: each patient's hazard follows their own concentration over time, so the dose, the spread
  of clearance and missed infusions all show in the power. All values are assumed.
replicates: 500
timeUnit: weeks

model: |
  [INDIVIDUAL]
  input = {Cl_pop, omega_Cl}

  DEFINITION:
  Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}

  [LONGITUDINAL]
  input = {V, Cl, untreatedMedian, Emax, EC50}

  EQUATION:
  Cc = pkmodel(V, Cl)
  h = log(2)/untreatedMedian * (1 - Emax*Cc/(EC50 + Cc))

  DEFINITION:
  death = {type=event, maxEventNumber=1, hazard=h}

  OUTPUT:
  output = death

variables: {Emax: 0.5}
sweep:
  dose: [200, 600]            # mg every four weeks
nullCheck: {Emax: 0}          # also reports how often a useless drug would succeed

parameters:
  values:
    V: 6                      # L
    Cl_pop: 1.4               # L/week: a half-life of three weeks
    omega_Cl: 0.35
    untreatedMedian: 40
    Emax: $Emax               # the most that the drug can take off the hazard
    EC50: 30                  # mg/L

size: 170
outputs:
  death: {until: 156, terminal: true}
dropout: {mechanism: MCAR, rate: 0.15}    # those who leave are censored
groups:
  control: {}
  antibody:
    treatments:
      - {amount: $dose, times: {from: 0, to: 152, by: 4}, skip: 0.05}

# Patients enter over 18 months. The looks come after these numbers of deaths, whenever that is, and each sees only
# what has happened by its date.
accrual: {duration: 78}
looks: {by: events, output: death, at: [110, 165, 220]}

outcomes:
  lifetime: {output: death, take: timeToEvent}
endpoints:
  medianSurvival: {outcome: lifetime, statistic: medianSurvival}
comparisons:
  survival:
    endpoint: medianSurvival  # a time to event is compared by the log-rank test
    reference: control
    alternative: less         # the lower hazard
    alpha: 0.025
    spending: obrien-fleming  # early bounds are strict, which leaves the last near 1.96
    futility: [0, 0.5]        # give up if z, positive for benefit, is below these at the interim looks

# What the report calls things.
labels:
  dose: Dose (mg every 4 weeks)
  Emax: Greatest share taken off the hazard
  control: Control
  antibody: Antibody
  death: Death
  lifetime: Overall survival (weeks)
  medianSurvival: Median survival (weeks)
  survival: Survival test
  Cl_pop: Typical clearance (L/week)
  V: Volume (L)
  untreatedMedian: Median survival untreated (weeks)
  EC50: Concentration at half the effect (mg/L)
  omega_Cl: SD of log clearance
