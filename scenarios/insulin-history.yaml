# What do 59 earlier glucose clamp studies say about the next one? The data are a simulated stand-in.
title: The history of glucose clamp studies (simulated stand-in)
description: |
  What do 59 earlier glucose clamp studies say about the next one? The data are a simulated stand-in.

  The studies share a curve, up to a random shift of its height and its logED50, and each of the 69 analogues has a
  potency of its own. This fit is the prior of the Bayesian analysis in insulin-six-doses and insulin-three-doses.
model: models/clamp.txt
levels: {id: trial}              # the random effects are a study's, not a rat's

# The first study stands as the present one, so logRho is its analogue's. `own` gives the other 68 theirs.
data: {file: data/clamp-history-simulated.csv, where: TRIAL == 1}
analyses:
  history:
    method: focei
    history: {file: data/clamp-history-simulated.csv, where: TRIAL > 1, own: {logRho: INSULIN}}

# What the report calls things.
labels:
  GIR: Glucose infusion rate (mg/kg/min)
  logRho: Log relative potency
  history: Fit of all 59 studies
  d_pop: Typical greatest rate (mg/kg/min)
  omega_d: SD of the greatest rate
  logED50_pop: Typical log ED50
  omega_logED50: SD of log ED50
  corr_d_logED50: Correlation of greatest rate and log ED50
  b: Steepness
  a: Residual SD (mg/kg/min)
