# Writes reference.json: the first-order, block-diagonal information by dense algebra and central differences.
# Run it in this folder.
slope <- function(f, x, k, h = 1e-4) (f(replace(x, k, x[k] + h)) - f(replace(x, k, x[k] - h))) / (2 * h)
columns <- function(f, x, ks) sapply(ks, function(k) slope(f, x, k))

# mean(p, eta) and errors(p, mean) give a subject's records and their residual covariance; omega(p) that of eta.
information <- function(p, means, mean, omega, errors) {
  eta <- numeric(nrow(omega(p)))
  G <- matrix(columns(function(e) mean(p, e), eta, seq_along(eta)), ncol = length(eta))
  V <- function(q) G %*% omega(q) %*% t(G) + errors(q, mean(p, eta))
  W <- solve(V(p))
  J <- matrix(columns(function(q) mean(q, eta), p, means), ncol = length(means))
  total <- matrix(0, length(p), length(p), dimnames = list(names(p), names(p)))
  total[means, means] <- t(J) %*% W %*% J
  others <- setdiff(names(p), means)
  D <- sapply(others, function(k) W %*% slope(V, p, k, 1e-6), simplify = FALSE)
  for (a in others) for (b in others) total[a, b] <- sum(D[[a]] * t(D[[b]])) / 2
  total
}
errorsOf <- function(total) as.list(sqrt(diag(solve(total))))
oral <- function(t, dose, ka, V, Cl) dose * ka / (V * ka - Cl) * (exp(-Cl / V * t) - exp(-ka * t))
bolus <- function(t, dose, V, Cl) dose / V * exp(-Cl / V * t)
out <- list()

# Two outputs on two occasions, with correlated effects, a covariate and a fixed ka.
p <- c(V_pop = 20, Cl_pop = 2, beta = 0.7, EC50 = 3, omega_V = 0.25, omega_Cl = 0.35, rho = 0.4, gamma_Cl = 0.15,
       a = 0.1, b = 0.12, c = 0.2)
subject <- function(LW, times) information(p, names(p)[1:4], function(p, e) {
  conc <- function(t, k) oral(t, 200, 1.2, p["V_pop"] * exp(e[1]), p["Cl_pop"] * exp(p["beta"] * LW + e[2] + e[2 + k]))
  effect <- function(k) log(10 * conc(8, k) / (p["EC50"] + conc(8, k)))
  c(conc(times, 1), conc(times, 2), effect(1), effect(2))
}, function(p) {
  o <- diag(p[c("omega_V", "omega_Cl", "gamma_Cl", "gamma_Cl")]^2)
  o[1, 2] <- o[2, 1] <- p["rho"] * p["omega_V"] * p["omega_Cl"]
  o
}, function(p, f) diag(c(p["a"] + p["b"] * head(f, -2), p["c"], p["c"])^2))
out$rich <- errorsOf(12 * subject(-0.5, c(1, 4, 20)) + 20 * subject(0.3, c(2, 12)))

# Variances and a covariance as terms, and an error whose size is a THETA.
p <- c(THETA1 = 1.5, THETA2 = 12, THETA3 = 0.2, OMEGA11 = 0.09, OMEGA21 = 0.02, OMEGA22 = 0.04)
iv <- function(times) information(p, c("THETA1", "THETA2"), function(p, e) bolus(times, 100, p[2] * exp(e[2]), p[1] * exp(e[1])),
  function(p) matrix(p[c(4, 5, 5, 6)], 2), function(p, f) diag((p[3] * f)^2, length(f)))
out$variances <- errorsOf(25 * iv(c(1, 6, 18)))

# Two records at each time, with correlated errors.
q <- c(THETA1 = 1.5, THETA2 = 12, OMEGA11 = 0.09, OMEGA22 = 0.04, SIGMA11 = 0.04, SIGMA21 = 0.03, SIGMA22 = 0.09)
out$shared <- errorsOf(25 * information(q, c("THETA1", "THETA2"),
  function(p, e) rep(bolus(c(1, 12), 100, p[2] * exp(e[2]), p[1] * exp(e[1])), each = 2) * c(1, 0.5),
  function(p) diag(p[3:4]), function(p, f) f %o% f * (diag(2) %x% matrix(p[c(5, 6, 6, 7)], 2))))

# Every design of two groups with two samples each, on a grid of twelve times.
p <- c(ka = 0.8, V_pop = 20, Cl_pop = 2, omega_V = 0.25, omega_Cl = 0.35, a = 0.3)
arm <- function(times, dose) information(p, names(p)[1:3],
  function(p, e) oral(times, dose, p[1], p[2] * exp(e[1]), p[3] * exp(e[2])), function(p) diag(p[4:5]^2),
  function(p, f) diag(p["a"]^2, length(f)))
pairs <- combn(seq(1, 23, 2), 2, simplify = FALSE)
low <- lapply(pairs, function(t) 10 * arm(t, 100)); high <- lapply(pairs, function(t) 25 * arm(t, 300))
written <- 10 * arm(c(2, 6), 100) + 25 * arm(c(4, 10), 300)
best <- function(worth, terms) {
  all <- outer(seq_along(pairs), seq_along(pairs), Vectorize(function(i, j) {
    total <- low[[i]] + high[[j]]
    if (rcond(cov2cor(total)) < 1e-9) 0 else worth(total)
  }))
  at <- which(all == max(all), arr.ind = TRUE)
  list(times = c(pairs[[at[1]]], pairs[[at[2]]]), efficiency = (max(all) / worth(written))^(1 / terms))
}
out$allTerms <- best(det, 6)
g <- c(0, log(2) / 2, -log(2) * 20 / 4, 0, 0, 0)
out$halfLife <- best(function(total) 1 / drop(g %*% solve(total, g)), 1)

writeLines(jsonlite::toJSON(out, auto_unbox = TRUE, digits = I(8), pretty = TRUE), "reference.json")
