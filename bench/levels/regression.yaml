# Simulated trials with no effect: the false positives of the tests of proportions, and of ordinal, sandwich and marginal terms.
title: Levels of the tests of proportions and of terms
replicates: 20000
seed: 1
sweep:
  n: [30, 200]
size: $n
groups: {control: {}, active: {}}
covariates:
  risk: {categories: {0: 0.6, 1: 0.4}}
  x: {distribution: normal, mean: 0, sd: 1}
responses:
  cured: {type: binary, probability: 1 / (1 + exp(1 - risk - 0.5 * x))}
  toxic: {type: binary, probability: 0.2}
  grade: {type: ordinal, probabilities: [0.3, 0.25, 0.2, 0.15, 0.1], oddsRatio: exp(0.5 * x)}
  score: {type: continuous, mean: x, sd: {control: 1, active: 2}}
outcomes:
  cure: {output: cured, at: 0}
  toxicity: {output: toxic, at: 0}
endpoints:
  cures: {outcome: cure, statistic: proportion}
  toxicities: {outcome: toxicity, statistic: proportion}
analyses:
  odds: {formula: grade ~ group + x, family: ordinal}
  linear: {formula: score ~ group + x, standardErrors: sandwich}
  poisson: {formula: cure ~ group + x, family: poisson, standardErrors: sandwich}
  logistic:
    formula: cure ~ group + risk + x
    family: binomial
    contrasts:
      difference: {factor: group, level: active, reference: control, marginal: difference}
      ratio: {factor: group, level: active, reference: control, marginal: ratio}
      oddsRatio: {factor: group, level: active, reference: control, marginal: oddsRatio}
comparisons:
  cmh: {endpoint: cures, reference: control, test: cmh, strata: [risk], alternative: greater, alpha: 0.025}
  binomial: {endpoint: toxicities, groups: [active], test: binomial, margin: 0.2, alternative: greater, alpha: 0.025}
  ordinal: &term {analysis: odds, term: groupactive, alternative: greater, alpha: 0.025}
  sandwichLinear: {<<: *term, analysis: linear}
  sandwichPoisson: {<<: *term, analysis: poisson}
  difference: {<<: *term, analysis: logistic, term: difference}
  ratio: {<<: *term, analysis: logistic, term: ratio}
  oddsRatio: {<<: *term, analysis: logistic, term: oddsRatio}
