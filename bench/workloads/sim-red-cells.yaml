# 24 equations for the ageing of red cells, as glucose falls in three steps; 1,000 subjects, 27 times over a year.
replicates: 200
timeUnit: days
model: models/red-cells.txt
solver: {relative: 1.0e-6, absolute: 1.0e-8}
parameters:
  values:
    {life_pop: 91.7, omega_life: 0.1, Gstart_pop: 210, omega_Gstart: 0.2, power: -0.381, kg: 8.37e-6, precursorLife: 8.2}
regressors:
  share: {times: [0, 28, 84], values: [0.9, 0.75, 0.65], interpolate: last}
outputs:
  HbA1c: {times: {from: 0, to: 364, by: 14}}
groups:
  treated: {size: 1000}
outcomes:
  fall: {output: HbA1c, at: 182, change: difference}
endpoints:
  meanFall: {outcome: fall, statistic: mean}
