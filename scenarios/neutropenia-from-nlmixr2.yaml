# How many patients would show that a lower dose causes less severe neutropenia?
title: Two doses of a cytotoxic drug, from an nlmixr2 model
description: |
  How many patients would show that a lower dose causes less severe neutropenia?

  The model is an nlmixr2 function, and brings its own values. The drug and all of them are invented.
timeUnit: days
replicates: 300
model: models/neutropenia.R

sweep:
  n: [40, 60, 80, 120]           # per arm

covariates:
  WT: {distribution: lognormal, median: 72, sd: 0.18}
size: $n
groups:
  200 mg:
    treatments: [{amount: 200, times: 0, adm: central, duration: 0.04}]
  140 mg:
    treatments: [{amount: 140, times: 0, adm: central, duration: 0.04}]
outputs:
  anc.obs: {times: [0, 4, 7, 10, 14, 21]}    # the counts as they are measured, with their error

outcomes:
  nadir: {output: anc.obs, take: min}
  severe: {expression: nadir < 1}
endpoints:
  shareSevere: {outcome: severe, statistic: proportion}
comparisons:
  lowerDose: {endpoint: shareSevere, reference: 200 mg, benefit: lower}

# What the report calls things.
labels:
  n: Subjects in each group
  WT: Body weight (kg)
  anc.obs: Neutrophil count (10⁹/L)
  nadir: Neutrophil nadir (10⁹/L)
  severe: Nadir below 1 × 10⁹/L
  shareSevere: Share with a nadir below 1 × 10⁹/L
  lowerDose: Test of less neutropenia
