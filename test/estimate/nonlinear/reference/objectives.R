# The values of ../objectives.test.ts, from the definitions with dense matrices. Run it in this folder.
# It also writes the simulated data: 16 subjects, two outputs at each of three times.
set.seed(17)
data <- expand.grid(OUT = 1:2, TIME = c(1, 3, 6), ID = 1:16)[3:1]
data$L2 <- data$TIME
eta <- matrix(rnorm(48), 16) %*% chol(matrix(c(.1, .03, 0, .03, .08, .03, 0, .03, .09), 3))
curve <- function(d, theta, eta) {
  theta[1] * exp(eta[1]) * exp(-theta[2] * exp(eta[2]) * d$TIME) * ifelse(d$OUT == 2, theta[3] * exp(eta[3]), 1)
}
errors <- c(t(matrix(rnorm(96), 48) %*% chol(matrix(c(.02, .012, .012, .03), 2))))
data$DV <- round(unlist(lapply(1:16, function(i) curve(data[data$ID == i, ], c(10, .2, .5), eta[i, ]))) * (1 + errors), 3)
write.csv(data, "pairs.csv", row.names = FALSE, quote = FALSE)
subjects <- split(data, data$ID)

slope <- function(f, x, k, h = 1e-5) (f(replace(x, k, x[k] + h)) - f(replace(x, k, x[k] - h))) / (2 * h)
logdet <- function(m) determinant(m)$modulus[1]
normal <- function(r, v) logdet(v) + sum(r * solve(v, r))

objective <- function(method, shared, theta, omega, sigma) {
  sum(sapply(subjects, function(d) {
    f <- function(eta) curve(d, theta, eta)
    together <- if (shared) outer(d$L2, d$L2, "==") else diag(nrow(d))
    R <- function(eta) {
      at <- f(if (method %in% c("focei", "laplace")) eta else 0 * eta)
      outer(at, at) * sigma[d$OUT, d$OUT] * together
    }
    G <- function(eta) sapply(1:3, function(k) slope(f, eta, k))
    eta <- rep(0, 3)
    if (method == "fo") return(normal(d$DV - f(eta), G(eta) %*% omega %*% t(G(eta)) + R(eta)))
    Q <- function(eta) normal(d$DV - f(eta), R(eta)) + sum(eta * solve(omega, eta))
    dQ <- function(eta) sapply(1:3, function(k) slope(Q, eta, k))
    eta <- optim(eta, Q, dQ, method = "BFGS", control = list(reltol = 1e-15, fnscale = 2000, maxit = 1000))$par
    if (startsWith(method, "laplace")) {
      H <- sapply(1:3, function(k) slope(dQ, eta, k, 1e-4)) / 2
    } else {
      moves <- lapply(1:3, function(k) solve(R(eta), slope(R, eta, k)))
      traces <- outer(1:3, 1:3, Vectorize(function(a, b) sum(diag(moves[[a]] %*% moves[[b]]))))
      H <- solve(omega) + t(G(eta)) %*% solve(R(eta), G(eta)) + traces / 2
    }
    Q(eta) + logdet(omega) + logdet(H)
  }))
}

band <- function(x) matrix(c(x[1], x[2], 0, x[2], x[3], x[4], 0, x[4], x[5]), 3)
pair <- function(x) matrix(x[c(1, 2, 2, 3)], 2)
start <- c(9, .25, .6, .1, .02, .1, .02, .1, .03, .01, .04)
at <- function(x, method, shared) objective(method, shared, x[1:3], band(x[4:8]), pair(x[9:11]))
methods <- c("fo", "foce", "focei", "laplace", "laplace without")
print(sapply(c(FALSE, TRUE), function(shared) sapply(methods, at, x = start, shared = shared)), digits = 9)

# FO's estimates, and their standard errors from the observed information.
fo <- function(x) tryCatch(at(x, "fo", TRUE), error = function(e) 1e9)
best <- nlminb(start, fo, scale = 1 / start, control = list(rel.tol = 1e-13))
information <- optimHess(best$par, fo, control = list(ndeps = 1e-3 * abs(best$par))) / 2
print(list(objective = best$objective, estimates = best$par, errors = sqrt(diag(solve(information)))), digits = 6)
