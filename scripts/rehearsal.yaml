# The build runs this once, so that the bytecode that it keeps covers what most scenarios use. Its numbers mean nothing.
title: A rehearsal
replicates: 3
variables: {n: 10}
size: $n
model: lib:oral1_1cpt_kaVCl
parameters: {values: {ka: 1.5, V: 30, Cl: 3}}
outputs:
  Cc: {times: {from: 0, to: 24, by: 4}}
groups:
  low: {treatments: [{amount: 100, times: 0}]}
  high: {treatments: [{amount: 300, times: 0}]}
outcomes:
  peak: {output: Cc, take: max}
  last: {output: Cc, at: 24}
endpoints:
  meanPeak: {outcome: peak, statistic: mean}
comparisons:
  primary: {endpoint: meanPeak, reference: low, test: direct, alternative: greater}
