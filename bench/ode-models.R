# The workloads that solve differential equations, for rxode2. Each has its model, its doses and times, its outputs,
# and the typical value and log-scale SD of each individual parameter.

redCellEquations <- function() {
  stage <- 1:12
  paste(c(
    "ktrStart = 12 / (life * (Gstart / 149)^-0.381); spared = ktrStart / (ktrStart + 8.37e-6 * Gstart)",
    "fresh = exp(-8.37e-6 * Gstart * 8.2) / ktrStart",
    sprintf("U%d(0) = fresh * spared^%d; V%d(0) = 1 / ktrStart - fresh * spared^%d", stage, stage, stage, stage),
    "G = Gstart * share; ktr = 12 / (life * (G / 149)^-0.381); k = 8.37e-6 * G; unglycated = exp(-k * 8.2)",
    sprintf("d/dt(U%d) = %s - (ktr + k) * U%d", stage, c("unglycated", sprintf("ktr * U%d", 1:11)), stage),
    sprintf("d/dt(V%d) = %s + k * U%d - ktr * V%d", stage, c("1 - unglycated", sprintf("ktr * V%d", 1:11)), stage, stage),
    paste("glycated =", paste0("V", stage, collapse = " + ")),
    paste("HbA1c = 100 * glycated / (glycated +", paste0("U", stage, collapse = " + "), ")")
  ), collapse = "\n")
}

odeWorkloads <- list(
  "sim-ode" = list(
    equations = "Cc = Ac / V; d/dt(Ad) = -ka * Ad; d/dt(Ac) = ka * Ad - Vm * Cc / (2 + Cc) - 0.2 * Ac + 0.1 * Ap
                 d/dt(Ap) = 0.2 * Ac - 0.1 * Ap; d/dt(R) = 100 * kout * (1 - Cc / (1 + Cc)) - kout * R; R(0) = 100",
    events = function() rxode2::et(amt = 100, ii = 24, addl = 27) |> rxode2::et(time = seq(0, 672, by = 12)),
    outputs = c("Cc", "R"), size = 500,
    parameters = list(ka = c(1, 0.3), V = c(30, 0.3), Vm = c(15, 0.3), kout = c(0.05, 0.3))),
  "sim-stiff" = list(
    equations = "L = A / V; binding = 200 * L * R - 20 * LR; d/dt(A) = -kel * A - V * binding
                 d/dt(R) = 1.5 * (Rbase - R) - binding; d/dt(LR) = binding - kint * LR; R(0) = Rbase",
    events = function() rxode2::et(amt = 450, ii = 28, addl = 5) |> rxode2::et(time = seq(0, 168, by = 3.5)),
    outputs = c("L", "R"), size = 500,
    parameters = list(V = c(3, 0.3), kel = c(0.05, 0.3), Rbase = c(4, 0.3), kint = c(0.4, 0.3))),
  "sim-red-cells" = list(
    equations = redCellEquations(),
    events = function() {
      time <- seq(0, 364, by = 14)
      data.frame(time, share = c(0.9, 0.75, 0.65)[findInterval(time, c(0, 28, 84))])
    },
    outputs = "HbA1c", size = 1000,
    parameters = list(life = c(91.7, 0.1), Gstart = c(210, 0.2))))

# Compiles a workload, and returns the function that solves it for a table of subjects.
odeSolver <- function(workload) {
  rxode2::setRxThreads(1)
  model <- rxode2::rxode2(workload$equations)
  events <- workload$events()
  function(subjects, rtol = 1e-6, atol = 1e-8) {
    rxode2::rxSolve(model, subjects, events, rtol = rtol, atol = atol, maxsteps = 1e7, covsInterpolation = "locf",
                    returnType = "data.frame")
  }
}
