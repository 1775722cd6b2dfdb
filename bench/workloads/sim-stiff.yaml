# An antibody that binds its target within seconds, given six times, four weeks apart; 500 subjects, 49 times.
replicates: 100
timeUnit: days
model: |
  [INDIVIDUAL]
  input = {V_pop, kel_pop, Rbase_pop, kint_pop, omega}
  DEFINITION:
  V = {distribution=logNormal, typical=V_pop, sd=omega}
  kel = {distribution=logNormal, typical=kel_pop, sd=omega}
  Rbase = {distribution=logNormal, typical=Rbase_pop, sd=omega}
  kint = {distribution=logNormal, typical=kint_pop, sd=omega}

  [LONGITUDINAL]
  input = {V, kel, Rbase, kint, kon, koff, kdeg}
  PK:
  depot(target=A)
  EQUATION:
  ; No odeType: the solver must find out for itself that this is stiff.
  t_0 = 0
  R_0 = Rbase
  L = A/V
  binding = kon*L*R - koff*LR
  ddt_A = -kel*A - V*binding
  ddt_R = kdeg*(Rbase - R) - binding
  ddt_LR = binding - kint*LR
  OUTPUT:
  output = {L, R}
solver: {relative: 1.0e-6, absolute: 1.0e-8}
parameters:
  values: {V_pop: 3, kel_pop: 0.05, Rbase_pop: 4, kint_pop: 0.4, omega: 0.3, kon: 200, koff: 20, kdeg: 1.5}
treatments:
  - {amount: 450, times: {from: 0, to: 140, by: 28}}
outputs:
  L: {times: {from: 0, to: 168, by: 3.5}}
  R: {times: {from: 0, to: 168, by: 3.5}}
groups:
  treated: {size: 500}
outcomes:
  freeTarget: {output: R, at: 168}
endpoints:
  meanFreeTarget: {outcome: freeTarget, statistic: mean}
