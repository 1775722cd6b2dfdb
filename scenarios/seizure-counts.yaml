# Which analysis of seizure counts gets the most out of an epilepsy trial?
title: Seizure counts in an add-on trial
description: |
  Which analysis of seizure counts gets the most out of an epilepsy trial?

  Patients differ widely in how often they have seizures, and each varies from month to month by more than Poisson
  counts would. A regression on the counts is set beside the usual 50% responder rate. All values are assumed.
timeUnit: months
replicates: 500

model: |
  [INDIVIDUAL]
  input = {rate_pop, omega_rate, ratio_pop, omega_ratio}
  DEFINITION:
  monthly = {distribution=logNormal, typical=rate_pop, sd=omega_rate}
  ratio = {distribution=logNormal, typical=ratio_pop, sd=omega_ratio}

  [LONGITUDINAL]
  input = {monthly, ratio, r}
  EQUATION:
  if t > 0
    mu = monthly*ratio
  else
    mu = monthly
  end
  DEFINITION:
  ; negative binomial, with the mean mu and the variance mu + mu^2/r
  seizures = {type=count,
    log(P(seizures=k)) = gammaln(k + r) - gammaln(r) - factln(k) + r*log(r/(r + mu)) + k*log(mu/(r + mu))}

parameters:
  values: {rate_pop: 9, omega_rate: 0.8, ratio_pop: 0.85, omega_ratio: 0.4, r: 8}

sweep:
  n: [25, 50, 75, 100]

size: $n
outputs:
  seizures: {times: [0, 1, 2, 3]}      # the count of the month that ends then; 0 is the baseline month
inclusion: seizures >= 4               # its first value: so even placebo patients regress to the mean
groups:
  placebo: {}
  active: {parameters: {values: {ratio_pop: 0.62}}}

outcomes:
  atBaseline: {output: seizures, at: 0}
  onTrial: {output: seizures, take: sum, between: [1, 3]}
  responder: {expression: onTrial / 3 <= atBaseline / 2}
endpoints:
  responderRate: {outcome: responder, statistic: proportion}
analyses:
  counts: {formula: onTrial ~ log(atBaseline) + group, family: negativeBinomial}
comparisons:
  rateRatio: {analysis: counts, term: groupactive, benefit: lower}
  responders: {endpoint: responderRate, reference: placebo, benefit: higher}

# What the report calls things.
labels:
  n: Subjects in each group
  placebo: Placebo
  active: Active
  seizures: Seizures in the month
  atBaseline: Seizures in the baseline month
  onTrial: Seizures in months 1 to 3
  responder: Seizures at least halved
  responderRate: Share of 50% responders
  counts: Negative binomial regression
  groupactive: Log rate ratio
  rateRatio: Test of the seizure rate
  responders: Test of responders
  rate_pop: Typical seizures a month
  omega_rate: SD of the log rate
  ratio_pop: Typical ratio to baseline
  omega_ratio: SD of the log ratio
  r: Negative binomial size
