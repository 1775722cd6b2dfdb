# bayes-parkinson.yaml in JAGS, with the same priors, chains and lengths.
#   Rscript jags.R DATA.csv DRAWS.csv   prints, last, the least effective size in trialsim's draws, the same of JAGS's,
#                                       and JAGS's CPU seconds. coda measures both.
suppressMessages(library(rjags))
files <- commandArgs(TRUE)
trial <- read.csv(files[1])
terms <- c("beta0", "beta1", "gamma0", "gamma1", "ke0", "omega_slope", "omega_relief", "a")

# Centred effects, since JAGS's conjugate samplers mix best so.
model <- "model {
  for (i in 1:subjects) {
    slope[i] ~ dnorm(beta0 + beta1 * treated[i], precision[1])
    relief[i] ~ dnorm(gamma0 + gamma1 * treated[i], precision[2])
  }
  for (v in 1:visits) { onset[v] <- 1 - exp(-ke0 * months[v]) }
  for (j in 1:rows) { y[j] ~ dnorm(slope[id[j]] * months[visit[j]] - relief[id[j]] * onset[visit[j]], precision[3]) }
  beta0 ~ dnorm(0, 0.01); beta1 ~ dnorm(0, 0.01); gamma0 ~ dnorm(0, 0.01); gamma1 ~ dnorm(0, 0.01)
  ke0 ~ dlnorm(log(1.5), 1 / 0.16)
  for (k in 1:3) { precision[k] ~ dgamma(1, 0.1) }
  omega_slope <- 1 / sqrt(precision[1]); omega_relief <- 1 / sqrt(precision[2]); a <- 1 / sqrt(precision[3])
}"
weeks <- sort(unique(trial$time))
data <- list(y = trial$y, id = trial$id, visit = match(trial$time, weeks), months = weeks / 4, visits = length(weeks),
             treated = trial$TRT[!duplicated(trial$id)], subjects = max(trial$id), rows = nrow(trial))
starts <- lapply(1:4, function(chain) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = chain, ke0 = 1.5))
used <- system.time({
  sampler <- jags.model(textConnection(model), data, starts, n.chains = 4, n.adapt = 1000, quiet = TRUE)
  draws <- coda.samples(sampler, terms, 5000, progress.bar = "none")
})

ours <- read.csv(files[2])
ours <- as.mcmc.list(lapply(split(ours[terms], ours$.chain), function(chain) mcmc(as.matrix(chain))))
cat("\n", min(effectiveSize(ours)), min(effectiveSize(draws)), sum(used[c("user.self", "sys.self")]), "\n")
