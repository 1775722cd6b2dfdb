# Can an antibody-drug conjugate be given every six weeks, at twice the dose, in place of every three?
title: An antibody every three or six weeks, with delays and reductions
description: |
  Can an antibody-drug conjugate be given every six weeks, at twice the dose, in place of every three?

  Neutrophils are counted weekly. A dose waits for them to recover, and is reduced after a deep nadir. The drug and
  all its values are invented.
timeUnit: days
replicates: 60

model: |
  [INDIVIDUAL]
  input = {Cl_pop, omega_Cl, V_pop, omega_V, base_pop, omega_base, slope_pop, omega_slope}
  DEFINITION:
  Cl = {distribution=logNormal, typical=Cl_pop, sd=omega_Cl}
  V = {distribution=logNormal, typical=V_pop, sd=omega_V}
  base = {distribution=logNormal, typical=base_pop, sd=omega_base}
  slope = {distribution=logNormal, typical=slope_pop, sd=omega_slope}

  [LONGITUDINAL]
  input = {Cl, V, base, slope, transit, feedback, a}
  EQUATION:
  Cc = pkmodel(V, Cl)
  ; The drug slows the marrow's dividing cells, which mature in two steps. A low count speeds them up.
  k = 3/transit
  t_0 = 0
  dividing_0 = base
  young_0 = base
  mature_0 = base
  count_0 = base
  ddt_dividing = k*dividing*(exp(-slope*Cc)*(base/count)^feedback - 1)
  ddt_young = k*(dividing - young)
  ddt_mature = k*(young - mature)
  ddt_count = k*(mature - count)
  DEFINITION:
  ANC = {distribution=logNormal, prediction=count, errorModel=constant(a)}

parameters:
  values:
    Cl_pop: 0.35          # L/day
    omega_Cl: 0.3
    V_pop: 3.5            # L
    omega_V: 0.15
    base_pop: 4           # 10^9 cells/L
    omega_base: 0.3
    slope_pop: 0.008      # L/mg
    omega_slope: 0.35
    transit: 6            # days
    feedback: 0.2
    a: 0.2

covariates:
  WT: {distribution: lognormal, median: 72, sd: 0.18}
size: 40
outputs:
  ANC: {times: {from: 0, to: 266, by: 7}, beforeDose: true}
groups:
  every 3 weeks:
    treatments:
      - amount: 2         # mg/kg
        per: WT
        times: {from: 0, to: 147, by: 21}
        titration:
          at: {from: 21, to: 147, by: 21}
          rules: &rules                                   # the first that applies is followed
            - {when: ANC < 1.5, action: delay, by: 7, atMost: 2}
            - {when: lowest(ANC) < 0.5 && reductions >= 2, action: stop}
            - {when: lowest(ANC) < 0.5, action: lower, factor: 0.75}
    outputs:
      Cc: {times: {afterDose: [0, 0.1, 7, 21]}}           # these follow a delayed dose
  every 6 weeks:
    treatments:
      - amount: 4
        per: WT
        times: {from: 0, to: 126, by: 42}
        titration: {at: {from: 42, to: 126, by: 42}, rules: *rules}
    outputs:
      Cc: {times: {afterDose: [0, 0.1, 7, 21, 42]}}

outcomes:
  exposure: {output: Cc, take: auc, interval: each, rule: linearUpLogDown}    # mg·day/L
  nadir: {output: ANC, take: min, interval: each}
  dose: {doses: sum, interval: each}                      # mg
  worstCount: {output: ANC, take: min}
  severe: {expression: worstCount < 0.5}
  received: {doses: sum}
  intensity: {expression: received / (16 * WT)}           # of the 16 mg/kg that both arms plan
endpoints:
  shareSevere: {outcome: severe, statistic: proportion}
  meanIntensity: {outcome: intensity, statistic: mean}
comparisons:
  moreNeutropenia: {endpoint: shareSevere, reference: every 3 weeks, benefit: higher}

# What the report calls things.
labels:
  WT: Body weight (kg)
  ANC: Neutrophil count (10⁹/L)
  Cc: Concentration (mg/L)
  exposure: AUC in the cycle (mg·day/L)
  nadir: Neutrophil nadir in the cycle (10⁹/L)
  dose: Dose in the cycle (mg)
  worstCount: Lowest neutrophil count (10⁹/L)
  severe: Severe neutropenia
  received: Total dose (mg)
  intensity: Share of the planned dose received
  shareSevere: Share with severe neutropenia
  meanIntensity: Mean share of the planned dose
  moreNeutropenia: Test of more neutropenia
  Cl_pop: Typical clearance (L/day)
  V_pop: Typical volume (L)
  base_pop: Typical baseline count (10⁹/L)
  slope_pop: Typical marrow suppression (L/mg)
  transit: Time to mature (days)
  omega_Cl: SD of log clearance
  omega_V: SD of log volume
  omega_base: SD of log baseline count
  omega_slope: SD of log marrow suppression
  feedback: Exponent of the feedback
  a: Residual SD of log count
