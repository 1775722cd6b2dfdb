# How many control rats can a six-dose glucose clamp study spare, if it borrows from 59 earlier studies?
title: Fewer control rats in a six-dose clamp study (simulated history)
description: |
  How many control rats can a six-dose glucose clamp study spare, if it borrows from 59 earlier studies?

  Every replicate is a new study, analysed in three ways. The measure is the SD of the estimated log potency over the
  replicates, and the line to beat is that of the study alone with all 35 controls. The history is a simulated
  stand-in.
replicates: 1000
model: models/clamp.txt
levels: {id: trial}              # the random effects are a study's, not a rat's

sweep:
  removed: {from: 0, to: 4, by: 1}    # controls taken from each dose

parameters:
  values:                        # logED50_pop is published; the rest is assumed
    d_pop: 30
    omega_d: 3
    logED50_pop: 3.1
    omega_logED50: 0.2
    corr_d_logED50: 0.3
    b: 1.8
    logRho: -0.5
    a: 3

outputs:
  GIR: {times: 0}
groups:                          # the sizes are published; the doses are assumed
  human 1: {size: "max(0, 4 - $removed)", regressors: {logdose: 1.80, onAnalogue: 0}}
  human 2: {size: "max(0, 6 - $removed)", regressors: {logdose: 2.36, onAnalogue: 0}}
  human 3: {size: "max(0, 6 - $removed)", regressors: {logdose: 2.92, onAnalogue: 0}}
  human 4: {size: "max(0, 7 - $removed)", regressors: {logdose: 3.48, onAnalogue: 0}}
  human 5: {size: "max(0, 6 - $removed)", regressors: {logdose: 4.04, onAnalogue: 0}}
  human 6: {size: "max(0, 6 - $removed)", regressors: {logdose: 4.60, onAnalogue: 0}}
  analogue 1: {size: 5, regressors: {logdose: 1.80, onAnalogue: 1}}
  analogue 2: {size: 6, regressors: {logdose: 2.36, onAnalogue: 1}}
  analogue 3: {size: 6, regressors: {logdose: 2.92, onAnalogue: 1}}
  analogue 4: {size: 6, regressors: {logdose: 3.48, onAnalogue: 1}}
  analogue 5: {size: 8, regressors: {logdose: 4.04, onAnalogue: 1}}
  analogue 6: {size: 6, regressors: {logdose: 4.60, onAnalogue: 1}}

analyses:
  alone:                         # least squares; with no controls it cannot tell logRho from logED50
    method: focei
    model: models/clamp-curve.txt
    initial: {d: 30, logED50: 3.1, b: 1.8, logRho: -0.5, a: 3}
    truth: {logRho: logRho}      # makes logRho the term that the report follows
  mixed:                         # one mixed model of this study and the 59, each analogue with its own potency
    method: focei
    history: {file: data/clamp-history-simulated.csv, own: {logRho: INSULIN}}
  bayes:                         # this study alone, with the fit of insulin-history.yaml as its prior
    method: bayes
    priorFrom: {file: data/clamp-history-fit.json, terms: [d_pop, logED50_pop, b]}
    # The study keeps its own random effects, so the prior allows for the differences between studies.
    fixed: {from: data/clamp-history-fit.json, terms: [omega_d, omega_logED50, corr_d_logED50]}
    priors:
      logRho: {distribution: uniform, min: -3, max: 3}
      a: {distribution: inverseGamma, shape: 0.001, scale: 0.001, of: variance}
    chains: 1                    # short, since only the mean is used; a fit that fails R-hat or ESS is not counted
    warmup: 50
    draws: 400

# What the report calls things.
labels:
  GIR: Glucose infusion rate (mg/kg/min)
  logRho: Log relative potency
  removed: Controls removed per dose
  alone: Study alone
  mixed: Mixed model with history
  bayes: Bayesian with history as prior
  d_pop: Typical greatest rate (mg/kg/min)
  omega_d: SD of the greatest rate
  logED50_pop: Typical log ED50
  omega_logED50: SD of log ED50
  corr_d_logED50: Correlation of greatest rate and log ED50
  b: Steepness
  a: Residual SD (mg/kg/min)
  logdose: Log dose
  onAnalogue: Given the analogue
