# The smallest useful scenario, to copy and change: two arms, one score, one test. All values are assumed.
title: A two-arm trial
description: |
  How many patients does it take to show that a drug lowers a score by 3 points more than placebo in 12 weeks? All
  values are assumed.
timeUnit: weeks
replicates: 2000

# The trial. A sweep runs it once for each value of $n, which draws a power curve.
sweep:
  n: {from: 20, to: 100, by: 20}
size: $n
groups: {placebo: {}, active: {}}

# The score as a paper would report it: its means at each visit, its SD, and the correlation between visits.
responses:
  score:
    type: continuous
    times: [0, 4, 8, 12]
    mean: {placebo: [50, 49.6, 49.2, 48.8], active: [50, 48.6, 47.2, 45.8]}
    sd: 9
    correlation: 0.8

# The analysis: a value for each patient, a summary for each arm, and a test between the arms (here Welch's t).
outcomes:
  change: {output: score, at: 12, change: difference}
endpoints:
  meanChange: {outcome: change, statistic: mean}
comparisons:
  primary: {endpoint: meanChange, reference: placebo, benefit: lower}

# What the report calls things.
labels:
  n: Subjects in each group
  placebo: Placebo
  active: Active
  score: Score (points)
  change: Change at week 12 (points)
  meanChange: Mean change at week 12 (points)
  primary: Primary test
