# The stiff and red-cell workloads in rxode2, timed as in peers.R.
#   Rscript peers-ode.R WORKLOAD   prints, last, the CPU seconds per replicate: one thread, loaded and compiled beforehand.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "ode-models.R"))
set.seed(1)

workload <- odeWorkloads[[commandArgs(TRUE)[1]]]
solveFor <- odeSolver(workload)
once <- function() solveFor(data.frame(lapply(workload$parameters, function(p) rlnorm(workload$size, log(p[1]), p[2]))))

replicates <- 8
invisible(once())
used <- system.time(for (i in seq_len(replicates)) once())
cat("\n", sum(used[c("user.self", "sys.self")]) / replicates, "\n")
