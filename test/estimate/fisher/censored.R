# Prints the standard errors in censored.test.ts: the exact information of 50 subjects with two records, mu + u + e and
# mu + slope + u + e, which are censored below a limit. The squared scores are summed over a grid of all outcomes.
limit <- 4.5
step <- 0.04
grid <- seq(limit + step / 2, 16, step)
outcomes <- function(p) {
  m <- c(p[1], p[1] + p[2])
  s <- sqrt(p[3]^2 + p[4]^2)
  r <- p[3]^2 / s^2
  given <- function(y, k) m[3 - k] + r * (y - m[k])
  rest <- s * sqrt(1 - r^2)
  alone <- function(k) dnorm(grid, m[k], s) * pnorm(limit, given(grid, k), rest) * step
  neither <- integrate(\(y) dnorm(y, m[1], s) * pnorm(limit, given(y, 1), rest), -Inf, limit, rel.tol = 1e-12)$value
  c(outer(grid, grid, \(a, b) dnorm(a, m[1], s) * dnorm(b, given(a, 1), rest)) * step^2, alone(1), alone(2), neither)
}
p <- c(mu = 5, slope = -1, omega = 1.5, a = 0.6)
scores <- sapply(1:4, \(k) log(outcomes(p + 1e-5 * (1:4 == k)) / outcomes(p - 1e-5 * (1:4 == k))) / 2e-5)
print(sqrt(diag(solve(50 * crossprod(scores * sqrt(outcomes(p)))))))
