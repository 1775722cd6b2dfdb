$PROBLEM An invented drug for blood pressure: single doses, on simulated data
$INPUT ID TIME AMT DV FLAG WT        ; FLAG is 1 for a concentration, and 2 for a pressure
$DATA ../data/pressure-simulated.csv IGNORE=@
$SUBROUTINES ADVAN2 TRANS2

$PK
  CL   = THETA(1)*(WT/75)**0.75*EXP(ETA(1))
  V    = THETA(2)*(WT/75)*EXP(ETA(2))
  KA   = THETA(3)
  BASE = THETA(4) + ETA(3)
  S2   = V/1000                      ; doses in mg, concentrations in ug/L

$ERROR
  CONC = F
  SBP  = BASE - THETA(5)*CONC/(THETA(6) + CONC)
  IF (FLAG.EQ.1) THEN
    Y = CONC*(1 + EPS(1))
  ELSE
    Y = SBP + EPS(2)
  ENDIF

$THETA (0, 5)     ; clearance (L/h)
       (0, 100)   ; volume (L)
       (0, 1)     ; absorption (1/h)
       150        ; systolic pressure at baseline (mmHg)
       (0, 15)    ; greatest fall (mmHg)
       (0, 200)   ; concentration for half of it (ug/L)
$OMEGA BLOCK(2) 0.1 0.02 0.1
$OMEGA 80
$SIGMA 0.04 40
$ESTIMATION METHOD=CONDITIONAL INTERACTION MAXEVALS=9999
$COVARIANCE
