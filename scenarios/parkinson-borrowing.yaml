# What does the TEMPO trial gain by borrowing from ELLDOPA? Both data sets are simulated stand-ins.
title: TEMPO borrowing from ELLDOPA (simulated stand-ins)
description: |
  What does the TEMPO trial gain by borrowing from ELLDOPA? Both data sets are simulated stand-ins.

  A power prior raises ELLDOPA's likelihood to a weight: 0 ignores it, and 1 counts its patients like TEMPO's own. As
  the weight grows the posterior narrows, and moves toward ELLDOPA.
timeUnit: weeks
model: models/updrs-trial.txt
data: {file: data/tempo-simulated.csv}

analyses:
  none: &posterior
    method: bayes
    priors:                      # vague, as published
      slope_pop: &vague {distribution: normal, mean: 0, sd: 10}
      drugOnSlope: *vague
      relief_pop: *vague
      drugOnRelief: *vague
      ke0: *vague
      variance_slope: &variance {distribution: inverseGamma, shape: 1, scale: 0.1}
      variance_relief: *variance
      a: {<<: *variance, of: variance}
    bounds: {ke0: [0, .inf]}     # a rate
    chains: 2                    # short, to be quick: take the defaults for a result to publish
    warmup: 50
    draws: 250
  tenth:
    <<: *posterior
    history: &elldopa
      file: data/elldopa-simulated.csv
      weight: 0.1
      own: [variance_slope, variance_relief, a]    # only the mean course is borrowed
  half: {<<: *posterior, history: {<<: *elldopa, weight: 0.5}}
  full: {<<: *posterior, history: {<<: *elldopa, weight: 1}}

# Success is a posterior probability above 0.975.
comparisons:
  slowsAlone: {analysis: none, term: drugOnSlope, alternative: less}
  slowsBorrowing: {analysis: half, term: drugOnSlope, alternative: less}

# What the report calls things.
labels:
  updrs: Change in total UPDRS (points)
  none: No borrowing
  tenth: Weight 0.1
  half: Weight 0.5
  full: Weight 1
  drugOnSlope: Drug effect on progression (points in 4 weeks)
  drugOnRelief: Drug effect on relief (points)
  slowsAlone: Slowing (no borrowing)
  slowsBorrowing: Slowing (weight 0.5)
  slope_pop: Typical progression (points in 4 weeks)
  variance_slope: Variance of progression
  relief_pop: Typical relief on placebo (points)
  variance_relief: Variance of relief
  ke0: Onset rate of relief (per 4 weeks)
  a: Residual SD (points)
  variance_slope_history: Variance of progression in ELLDOPA
  variance_relief_history: Variance of relief in ELLDOPA
  a_history: Residual SD in ELLDOPA (points)
  placebo: Placebo
  rasagiline: Rasagiline
