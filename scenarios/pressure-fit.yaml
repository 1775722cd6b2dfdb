# What do single doses say about an invented drug for blood pressure?
#
# This is the fit that a NONMEM control stream describes, on simulated data. "trialsim fit models/pressure.ctl" does
# the same. pressure-from-nonmem.yaml sizes a trial from its result.
title: Fitting a NONMEM control stream
description: |
  What do single doses say about an invented drug for blood pressure? This is the fit that a NONMEM control stream
  describes, on simulated data.
timeUnit: hours
model: models/pressure.ctl
data: {file: models/pressure.ctl}    # the stream's own $DATA, by its $INPUT
analyses:
  estimation: {method: focei}

# What the report calls things.
labels:
  estimation: Population fit
  WT: Body weight (kg)
  OMEGA(1,1): variance of log clearance
  OMEGA(2,1): covariance of log clearance and log volume
  OMEGA(2,2): variance of log volume
  OMEGA(3,3): variance of baseline pressure (mmHg²)
  SIGMA(1,1): proportional residual variance of concentration
  SIGMA(2,2): residual variance of pressure (mmHg²)
