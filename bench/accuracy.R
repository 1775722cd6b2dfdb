# The R side of accuracy.mjs.
#   Rscript accuracy.R WORKLOAD RECORDS   prints, last, trialsim's and rxode2's errors as JSON.
# RECORDS holds one simulated trial with its individual parameters. rxode2 solves the same subjects at the workload's
# tolerances, and at tolerances a million times tighter for the reference.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "ode-models.R"))

workload <- odeWorkloads[[commandArgs(TRUE)[1]]]
records <- subset(read.csv(commandArgs(TRUE)[2], na.strings = "."), EVID != 1)
subjects <- records[records$TIME == 0, names(workload$parameters)]
solveFor <- odeSolver(workload)
reference <- solveFor(subjects, rtol = 1e-12, atol = 1e-14)
stopifnot(isTRUE(all.equal(reference$time, records$TIME)))

# Relative to the value, or to absolute / relative tolerance where the value is smaller than that.
errors <- function(solution) {
  exact <- as.matrix(reference[workload$outputs])
  relative <- abs(as.matrix(solution[workload$outputs]) - exact) / pmax(abs(exact), 1e-2)
  list(rms = sqrt(mean(relative^2)), largest = max(relative))
}
cat("\n", jsonlite::toJSON(list(trialsim = errors(records), rxode2 = errors(solveFor(subjects))), auto_unbox = TRUE, digits = NA), "\n")
