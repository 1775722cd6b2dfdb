# After a small Phase 2 trial, should the drug go on to Phase 3?
title: Go, consider or no-go after Phase 2, with a prior from earlier trials
description: |
  After a small Phase 2 trial, should the drug go on to Phase 3?

  The team will go on if the drug is likely to add at least 5 points of response, and stop if it is very unlikely to
  add the 20 that were hoped for. In between, they will consider the other evidence. Earlier trials put placebo near
  25%, so its group is half the size and borrows from them. The same rule is also applied without borrowing, and both
  are tried where this trial's placebo response is far higher than history's. All values are assumed.
replicates: 4000

variables:
  # History is worth 40 patients. The vague fifth of the prior takes over if this trial disagrees with it.
  history: [{weight: 0.8, a: 10, b: 30}, {weight: 0.2, a: 1, b: 1}]
sweep:
  onPlacebo: [0.25, 0.45]                 # as in history, and far above it
  gain: {from: 0, to: 0.4, by: 0.1}       # what the drug adds to the share who respond

groups: {placebo: {size: 25}, active: {size: 50}}
responses:
  responded: {type: binary, probability: {placebo: $onPlacebo, active: $onPlacebo + $gain}}
outcomes:
  responder: {output: responded, at: 0}
endpoints:
  response: {outcome: responder, statistic: proportion}

comparisons:
  worthwhile: &worthwhile
    endpoint: response
    reference: placebo
    test: posterior
    priors: {placebo: $history}
    alternative: greater
    margin: 0.05
    probability: 0.8
  belowTarget: &belowTarget {<<: *worthwhile, alternative: less, margin: 0.2, probability: 0.9}
  # Without a prior of its own, a group has a uniform one.
  worthwhileAlone: {<<: *worthwhile, priors: {}}
  belowTargetAlone: {<<: *belowTarget, priors: {}}

decisions:
  phase3: {cases: {go: worthwhile, no-go: belowTarget}, otherwise: consider}
  phase3Alone: {cases: {go: worthwhileAlone, no-go: belowTargetAlone}, otherwise: consider}

# What the report calls things.
labels:
  onPlacebo: Placebo response
  gain: True gain
  placebo: Placebo
  active: Active
  responded: Response
  responder: Responder
  response: Share who respond
  worthwhile: Worthwhile gain (borrowing)
  belowTarget: Below target (borrowing)
  worthwhileAlone: Worthwhile gain (no borrowing)
  belowTargetAlone: Below target (no borrowing)
  phase3: Phase 3 with borrowing
  phase3Alone: Phase 3 without borrowing
