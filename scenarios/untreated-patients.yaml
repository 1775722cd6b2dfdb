# Makes data/untreated-simulated.csv, the stand-in for real placebo patients that the averaging-* scenarios allocate to arms:
#
#     trialsim run untreated-patients --records      # the file is records.csv
#
# Patients improve quickly, each by their own amount, and then drift back. No model that is fitted to them has that
# course, just as none has the course of real patients. Every value is assumed.
title: Simulated untreated patients, with a score, a pain rating and a seizure count
description: |
  Simulated patients who stand in for real ones on placebo. They improve quickly, each by their own amount, and then
  drift back. Every value is assumed.
timeUnit: weeks

model: |
  [INDIVIDUAL]
  input = {omega_severity, omega_response}
  DEFINITION:
  severity = {distribution=normal, typical=0, sd=omega_severity}
  response = {distribution=normal, typical=1, sd=omega_response}

  [LONGITUDINAL]
  input = {severity, response, onset, relapse, a}
  EQUATION:
  illness = severity - response*(1 - exp(-onset*t)) + relapse*t
  expectedScore = 25 + 6*illness
  logSeizures = 2 + 0.7*illness
  DEFINITION:
  score = {distribution=normal, prediction=expectedScore, errorModel=constant(a)}
  pain = {type=categorical, categories={1, 2, 3, 4},
    logit(P(pain<=1)) = -4 - 2*illness
    logit(P(pain<=2)) = -1.5 - 2*illness
    logit(P(pain<=3)) = 1 - 2*illness}
  seizures = {type=count, log(P(seizures=k)) = k*logSeizures - exp(logSeizures) - factln(k)}

parameters:
  values: {omega_severity: 0.8, omega_response: 0.6, onset: 0.4, relapse: 0.02, a: 3}
size: 60
variables:
  visits: [0, 2, 6, 12]
outputs:
  score: {times: $visits}
  pain: {times: $visits}
  seizures: {times: $visits}

# What the report calls things.
labels:
  all: Untreated patients
  score: Score (points)
  pain: Pain rating (1 to 4)
  seizures: Seizure count
  omega_severity: SD of severity
  omega_response: SD of the improvement
  onset: Rate of improvement (1/week)
  relapse: Drift back (severity a week)
  a: Residual SD (points)
