# What are the pharmacokinetics of theophylline? Real data: twelve people, each after one oral dose.
#
# The data are those of Boeckmann, Sheiner and Beal (1994), as `theo_sd` in the R package nlmixr2data (GPL >= 3).
# theophylline-size.yaml sizes a new study from this fit.
title: Theophylline after one oral dose
description: |
  What are the pharmacokinetics of theophylline? The data are real: twelve people, each after one oral dose
  (Boeckmann, Sheiner and Beal, 1994).
timeUnit: hours
model: models/theophylline.txt
data: {file: data/theophylline.csv}    # NONMEM's column names need no mapping

analyses:
  pk:
    method: focei                # starting values are found from the data
    # Exchanging absorption and elimination gives the same curves with a volume of a few litres. This rules that out.
    bounds: {V_pop: [10, 100]}
    derived:
      halfLife: log(2) * V_pop / Cl_pop

# What the report calls things.
labels:
  conc: Theophylline (mg/L)
  pk: One-compartment fit
  halfLife: Half-life (h)
  V_pop: Typical volume (L)
  Cl_pop: Typical clearance (L/h)
  ka_pop: Typical absorption rate (1/h)
  omega_ka: SD of log absorption rate
  omega_V: SD of log volume
  omega_Cl: SD of log clearance
  a: Residual SD (mg/L)
  WT: Body weight (kg)
