# 135 patients, five visits, two random effects and a nonlinear onset; the posterior of eight parameters.
model: models/updrs-trial.txt
data: {file: data/tempo-like.csv}
analyses:
  posterior:
    method: bayes
    draws: 5000
    initial: {beta0: 0.8, beta1: -0.4, gamma0: 1.5, gamma1: 1, ke0: 1.5, omega_slope: 0.7, omega_relief: 4, a: 3}
    priors:
      beta0: {distribution: normal, mean: 0, sd: 10}
      beta1: {distribution: normal, mean: 0, sd: 10}
      gamma0: {distribution: normal, mean: 0, sd: 10}
      gamma1: {distribution: normal, mean: 0, sd: 10}
      ke0: {distribution: lognormal, median: 1.5, sd: 0.4}
      omega_slope: {distribution: inverseGamma, shape: 1, scale: 0.1, of: variance}
      omega_relief: {distribution: inverseGamma, shape: 1, scale: 0.1, of: variance}
      a: {distribution: inverseGamma, shape: 1, scale: 0.1, of: variance}
