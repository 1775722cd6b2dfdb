# How much does the saving in control rats depend on the likeness of one clamp study to the next?
title: Fewer control rats, by the variation between clamp studies
description: |
  How much does the saving in control rats depend on the likeness of one clamp study to the next?

  The studies of insulin-six-doses.yaml and insulin-three-doses.yaml, as the SD of logED50 between studies grows. Each
  SD would need a history of its own, so the history is taken to be long enough to know the population exactly: only
  the study's own random effects, its potency and its error are estimated.
replicates: 1000
model: models/clamp.txt
levels: {id: trial}

variables:
  doses: 6                       # or --set doses=3; the other design's groups are left empty
  six: ($doses == 6) * 1
  three: ($doses == 3) * 1
sweep:
  removed: {from: 0, to: 5, by: 1}    # controls taken from each dose
  sdB: [0.1, 0.2, 0.4]           # how far logED50 moves from study to study

parameters:
  values:                        # logED50_pop is published; the rest is assumed
    d_pop: 30
    omega_d: 3
    logED50_pop: 3.1
    omega_logED50: $sdB
    corr_d_logED50: 0.3
    b: 1.8
    logRho: -0.5
    a: 3

outputs:
  GIR: {times: 0}
groups:                          # the sizes are published; the doses are assumed
  human 1: {size: "$six * max(0, 4 - $removed)", regressors: {logdose: 1.80, onAnalogue: 0}}
  human 2: {size: "$six * max(0, 6 - $removed)", regressors: {logdose: 2.36, onAnalogue: 0}}
  human 3: {size: "$six * max(0, 6 - $removed)", regressors: {logdose: 2.92, onAnalogue: 0}}
  human 4: {size: "$six * max(0, 7 - $removed)", regressors: {logdose: 3.48, onAnalogue: 0}}
  human 5: {size: "$six * max(0, 6 - $removed)", regressors: {logdose: 4.04, onAnalogue: 0}}
  human 6: {size: "$six * max(0, 6 - $removed)", regressors: {logdose: 4.60, onAnalogue: 0}}
  analogue 1: {size: $six * 5, regressors: {logdose: 1.80, onAnalogue: 1}}
  analogue 2: {size: $six * 6, regressors: {logdose: 2.36, onAnalogue: 1}}
  analogue 3: {size: $six * 6, regressors: {logdose: 2.92, onAnalogue: 1}}
  analogue 4: {size: $six * 6, regressors: {logdose: 3.48, onAnalogue: 1}}
  analogue 5: {size: $six * 8, regressors: {logdose: 4.04, onAnalogue: 1}}
  analogue 6: {size: $six * 6, regressors: {logdose: 4.60, onAnalogue: 1}}
  human low: {size: "$three * max(0, 4 - $removed)", regressors: {logdose: 1.8, onAnalogue: 0}}
  human middle: {size: "$three * max(0, 5 - $removed)", regressors: {logdose: 3.2, onAnalogue: 0}}
  human high: {size: "$three * max(0, 4 - $removed)", regressors: {logdose: 4.6, onAnalogue: 0}}
  analogue low: {size: $three * 6, regressors: {logdose: 1.8, onAnalogue: 1}}
  analogue middle: {size: $three * 5, regressors: {logdose: 3.2, onAnalogue: 1}}
  analogue high: {size: $three * 5, regressors: {logdose: 4.6, onAnalogue: 1}}

analyses:
  alone:                         # least squares; with no controls it cannot tell logRho from logED50
    method: focei
    model: models/clamp-curve.txt
    initial: {d: 30, logED50: 3.1, b: 1.8, logRho: -0.5, a: 3}
    truth: {logRho: logRho}      # makes logRho the term that the report follows
  borrowing:
    method: focei
    fixed: {d_pop: 30, omega_d: 3, logED50_pop: 3.1, omega_logED50: $sdB, corr_d_logED50: 0.3, b: 1.8}

# What the report calls things.
labels:
  GIR: Glucose infusion rate (mg/kg/min)
  logRho: Log relative potency
  removed: Controls removed per dose
  alone: Study alone
  doses: Doses in the study
  sdB: SD of log ED50 between studies
  borrowing: Borrowing from history
  d_pop: Typical greatest rate (mg/kg/min)
  omega_d: SD of the greatest rate
  logED50_pop: Typical log ED50
  omega_logED50: SD of log ED50
  corr_d_logED50: Correlation of greatest rate and log ED50
  b: Steepness
  a: Residual SD (mg/kg/min)
  logdose: Log dose
  onAnalogue: Given the analogue
