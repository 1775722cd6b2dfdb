# Can 12 weeks of a diabetes trial tell whether a new drug will be non-inferior in HbA1c at week 26?
title: Five ways to forecast HbA1c at week 26 from 12 weeks of simulated data
description: |
  Can 12 weeks of a diabetes trial tell whether a new drug will be non-inferior in HbA1c at week 26?

  Five published methods forecast each patient's final HbA1c. A method has an advantage when it also made the data, so
  the trial is simulated twice: from method 4 and from method 5. The design, and every value below but the life span
  of red cells and beta, is assumed.
timeUnit: weeks
replicates: 200
model: models/hba1c-truth-$truth.txt

variables:
  gap: -0.1    # the true HbA1c at week 26 on the new drug, less that on the comparator
  early: [0, 2, 4, 8, 12]
sweep:
  truth:
    # `perGlucose` is what 1 mmol/L more of glucose on treatment adds to the mean HbA1c at week 26.
    - {truth: red-cells, own: {life_pop: 91.7, omega_life: 0.06}, perGlucose: 0.525}
    - {truth: turnover, own: {beta_pop: 12, omega_beta: 1}, perGlucose: 0.355}
nullCheck: {gap: 0.3}    # at the margin, every verdict of non-inferiority is false

parameters:
  values:
    first_pop: 10
    omega_first: 1.2
    goal_pop: 8.5
    difference: $gap / $perGlucose
    omega_goal: 1
    kout_pop: 0.4
    omega_kout: 0.4
    meals_pop: 1
    omega_meals: 0.6
    aG: 0.8
    aF: 0.8
    aH: 0.2
size: 40
outputs:
  MPG: {times: $early}
  FPG: {times: $early}
  HbA1c: {times: [0, 4, 8, 12, 26]}
groups:
  comparator: {covariates: {ARM: 0}, parameters: {values: $own}}
  new: {covariates: {ARM: 1}, parameters: {values: $own}}

# `where` hides everything after week 12. Glucose is then carried forward by methods 1 to 4, and modelled by method 5.
analyses:
  method1: {method: focei, where: time <= 12, model: lib:hba1c_method1}
  method2: {method: focei, where: time <= 12, model: lib:hba1c_method2}
  method3:
    method: focei
    where: time <= 12
    model: lib:hba1c_method3
    regressors: {BASELINE: HbA1c}    # the model reads it at time 0 only
    initial: {kg: 0.03, kd: 0.06, a: 0.3}
  method4: {method: focei, where: time <= 12, model: lib:hba1c_method4, initial: {a: 0.5}}
  method5:
    method: focei
    where: time <= 12
    model: models/hba1c-method5-by-arm.txt
    initial: {first_pop: 10, omega_first: 1, goal_pop: 8, difference: 0, omega_goal: 1, kout_pop: 0.5, omega_kout: 0.5,
      beta_pop: 12, omega_beta: 1, aG: 1, aH: 0.3}

outcomes:
  baseline: {output: HbA1c, at: 0}
  final: {output: HbA1c, at: 26}
  change: {expression: final - baseline}
  forecast1: {analysis: method1, output: H, at: 26}
  forecast2: {analysis: method2, output: H, at: 26}
  forecast3: {analysis: method3, output: H, at: 26}
  forecast4: {analysis: method4, output: H, at: 26}
  forecast5: {analysis: method5, output: H, at: 26}
  error1: {expression: forecast1 - final}
  error2: {expression: forecast2 - final}
  error3: {expression: forecast3 - final}
  error4: {expression: forecast4 - final}
  error5: {expression: forecast5 - final}
  change1: {expression: forecast1 - baseline}
  change2: {expression: forecast2 - baseline}
  change3: {expression: forecast3 - baseline}
  change4: {expression: forecast4 - baseline}
  change5: {expression: forecast5 - baseline}

endpoints:
  observed: {outcome: change, statistic: mean}
  predicted1: {outcome: change1, statistic: mean}
  predicted2: {outcome: change2, statistic: mean}
  predicted3: {outcome: change3, statistic: mean}
  predicted4: {outcome: change4, statistic: mean}
  predicted5: {outcome: change5, statistic: mean}

comparisons:
  atWeek26: &nonInferior {endpoint: observed, reference: comparator, test: t, alternative: less, margin: 0.3, alpha: 0.025}
  byMethod1: {<<: *nonInferior, endpoint: predicted1}
  byMethod2: {<<: *nonInferior, endpoint: predicted2}
  byMethod3: {<<: *nonInferior, endpoint: predicted3}
  byMethod4: {<<: *nonInferior, endpoint: predicted4}
  byMethod5: {<<: *nonInferior, endpoint: predicted5}
  agrees1: {agree: [byMethod1, atWeek26]}
  agrees2: {agree: [byMethod2, atWeek26]}
  agrees3: {agree: [byMethod3, atWeek26]}
  agrees4: {agree: [byMethod4, atWeek26]}
  agrees5: {agree: [byMethod5, atWeek26]}

# What the report calls things.
labels:
  truth: True model
  gap: True difference in HbA1c (% points)
  MPG: Mean plasma glucose (mmol/L)
  FPG: Fasting plasma glucose (mmol/L)
  HbA1c: HbA1c (%)
  comparator: Comparator
  new: New drug
  baseline: Baseline HbA1c (%)
  final: HbA1c at week 26 (%)
  change: Change at week 26 (% points)
  observed: Mean observed change (% points)
  atWeek26: Non-inferiority at week 26
  method1: Method 1
  forecast1: Forecast by method 1 (%)
  error1: Error of method 1 (% points)
  change1: Change by method 1 (% points)
  predicted1: Mean change by method 1 (% points)
  byMethod1: Non-inferiority by method 1
  agrees1: Agreement of method 1
  method2: Method 2
  forecast2: Forecast by method 2 (%)
  error2: Error of method 2 (% points)
  change2: Change by method 2 (% points)
  predicted2: Mean change by method 2 (% points)
  byMethod2: Non-inferiority by method 2
  agrees2: Agreement of method 2
  method3: Method 3
  forecast3: Forecast by method 3 (%)
  error3: Error of method 3 (% points)
  change3: Change by method 3 (% points)
  predicted3: Mean change by method 3 (% points)
  byMethod3: Non-inferiority by method 3
  agrees3: Agreement of method 3
  method4: Method 4
  forecast4: Forecast by method 4 (%)
  error4: Error of method 4 (% points)
  change4: Change by method 4 (% points)
  predicted4: Mean change by method 4 (% points)
  byMethod4: Non-inferiority by method 4
  agrees4: Agreement of method 4
  method5: Method 5
  forecast5: Forecast by method 5 (%)
  error5: Error of method 5 (% points)
  change5: Change by method 5 (% points)
  predicted5: Mean change by method 5 (% points)
  byMethod5: Non-inferiority by method 5
  agrees5: Agreement of method 5
  first_pop: Typical glucose at entry (mmol/L)
  omega_first: SD of glucose at entry
  goal_pop: Typical glucose on treatment (mmol/L)
  omega_goal: SD of glucose on treatment
  difference: Difference in glucose on treatment (mmol/L)
  kout_pop: Typical rate of the change in glucose (1/week)
  omega_kout: SD of the log rate of change
  aG: Residual SD of mean glucose
  aF: Residual SD of fasting glucose
  aH: Residual SD of HbA1c
