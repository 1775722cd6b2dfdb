# Which of four escalation designs best finds the highest tolerated dose?
title: "First in human: four escalation designs"
description: |
  A first-in-human dose escalation by four designs. Toxicity follows each subject's exposure, and clearance saturates,
  so that the risk climbs faster than the dose. The drug and its numbers are made up.
timeUnit: hours
replicates: 2000

model: |
  [INDIVIDUAL]
  input = {Vm_pop, omega_Vm, V_pop, omega_V}
  DEFINITION:
  Vm = {distribution=logNormal, typical=Vm_pop, sd=omega_Vm}
  V = {distribution=logNormal, typical=V_pop, sd=omega_V}

  [LONGITUDINAL]
  input = {ka, V, Vm, Km, AUC50, hill}
  EQUATION:
  Cc = pkmodel(ka, V, Vm, Km)
  ddt_AUC = Cc
  risk = AUC^hill / (AUC50^hill + AUC^hill)
  DEFINITION:
  toxicity = {type=categorical, categories={0, 1}, P(toxicity=1) = risk}
  OUTPUT:
  output = {Cc, toxicity}

parameters:
  values: {ka: 1, V_pop: 50, omega_V: 0.25, Vm_pop: 20, omega_Vm: 0.35, Km: 4, AUC50: 60, hill: 1.5}

covariates: {dose: 0}
groups:
  mg25: {covariates: {dose: 25}}
  mg50: {covariates: {dose: 50}}
  mg85: {covariates: {dose: 85}}
  mg130: {covariates: {dose: 130}}
  mg200: {covariates: {dose: 200}}
  mg280: {covariates: {dose: 280}}
treatments:
  - {amount: dose, times: 0}
outputs:
  Cc: {times: [1, 3, 8, 24, 48]}
  toxicity: {times: 72}
outcomes:
  dlt: {output: toxicity, at: 72}

# The designs take different keys, so each step of the sweep holds a whole escalation.
escalation: $rules
sweep:
  design:
    - design: "3+3"
      rules: {design: 3+3, outcome: dlt}
    - design: BOIN
      rules: {design: boin, outcome: dlt, target: 0.25, cohort: 3, subjects: 30}
    - design: CRM
      rules:
        design: crm
        outcome: dlt
        target: 0.25
        skeleton: [0.03, 0.08, 0.16, 0.25, 0.36, 0.47]
        cohort: 3
        subjects: 30
    - design: BLRM
      rules:
        design: blrm
        outcome: dlt
        doses: {mg25: 25, mg50: 50, mg85: 85, mg130: 130, mg200: 200, mg280: 280}
        referenceDose: 130
        prior: {mean: [-1.1, 0], sd: [2, 1]}
        cohort: 3
        subjects: 30

# What the report calls things.
labels:
  design: Escalation design
  mg25: 25 mg
  mg50: 50 mg
  mg85: 85 mg
  mg130: 130 mg
  mg200: 200 mg
  mg280: 280 mg
  dose: Dose (mg)
  Cc: Concentration (mg/L)
  toxicity: Toxicity
  dlt: Dose-limiting toxicity
  V_pop: Typical volume (L)
  Vm_pop: Typical greatest elimination (mg/h)
  AUC50: AUC at a 50% risk (mg·h/L)
  ka: Absorption rate (1/h)
  omega_V: SD of log volume
  omega_Vm: SD of log greatest elimination
  Km: Concentration at half that elimination (mg/L)
  hill: Steepness of the risk
