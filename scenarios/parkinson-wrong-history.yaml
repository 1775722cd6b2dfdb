# What does borrowing cost when the history is wrong?
title: False positives from borrowing a wrong history (simulated stand-in)
description: |
  What does borrowing cost when the history is wrong?

  In ELLDOPA (a simulated stand-in) the drug slows the progression. A new trial of TEMPO's design borrows from it. If
  the new drug slows it too, borrowing adds power. If it does not, which is the null check, the same borrowing finds
  an effect that is not there: the test's 2.5% holds only at a weight of 0.
timeUnit: weeks
replicates: 200
model: models/updrs-trial.txt

variables: {slowing: 0.3}        # points of UPDRS in four weeks
sweep:
  weight: [0, 0.1, 0.5, 1]
nullCheck: {slowing: 0}

parameters:
  values:                        # TEMPO's, as in parkinson-stand-ins.yaml
    slope_pop: 0.73
    drugOnSlope: -$slowing
    variance_slope: 0.47
    relief_pop: 1.12
    drugOnRelief: 1.61
    variance_relief: 18.61
    ke0: 1.46
    a: sqrt(8.53)

outputs:
  updrs: {times: [4, 8, 14, 20, 26]}
groups:
  placebo: {size: 135, covariates: {TRT: 0}}
  treated: {size: 269, covariates: {TRT: 1}}

analyses:
  borrowing:
    # The weighted likelihood of parkinson-borrowing.yaml, maximised. With vague priors and this many patients, its
    # Wald test is close to the posterior probability, and much quicker.
    method: focei
    history: {file: data/elldopa-simulated.csv, weight: $weight, own: [variance_slope, variance_relief, a]}
comparisons:
  slowsProgression: {analysis: borrowing, term: drugOnSlope, alternative: less, alpha: 0.025}

# What the report calls things.
labels:
  updrs: Change in total UPDRS (points)
  placebo: Placebo
  treated: Treated
  slowing: True slowing (points in 4 weeks)
  weight: Weight of the history
  borrowing: Fit with borrowing
  drugOnSlope: Drug effect on progression (points in 4 weeks)
  slowsProgression: Test of slowing
  slope_pop: Typical progression (points in 4 weeks)
  variance_slope: Variance of progression
  relief_pop: Typical relief on placebo (points)
  variance_relief: Variance of relief
  ke0: Onset rate of relief (per 4 weeks)
  a: Residual SD (points)
  drugOnRelief: Drug effect on relief (points)
  variance_slope_history: Variance of progression in ELLDOPA
  variance_relief_history: Variance of relief in ELLDOPA
  a_history: Residual SD in ELLDOPA (points)
  TRT: On treatment
