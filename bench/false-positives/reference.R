# Repeats both tests in R, on the allocations of a run of one of these scenarios, and compares them with the run's.
#   trialsim run bench/false-positives/counts.yaml --set data=... --replicates 200 --records --out DIR
#   Rscript bench/false-positives/reference.R counts DIR [POINT ...]
# Needs Rcpp. The likelihood is by Laplace's approximation, which for continuous data is exact.

arguments <- commandArgs(trailingOnly = TRUE)
family <- match.arg(arguments[1], c("continuous", "ordinal", "counts"))
read_table <- function(name) read.csv(file.path(arguments[2], paste0(name, ".csv")), na.strings = c(".", ""))

# Each subject's log-likelihood without and with the drug, for the level
# base + omega_base * u1 + change * x + (effect + omega_effect * u2) * w. `extra` is the residual SD, or the cut points.
Rcpp::cppFunction(includes = '
struct Density { double log, slope, bend; };
Density density(int family, double y, double level, const Rcpp::NumericVector& extra) {
  if (family == 0) { double v = extra[0] * extra[0], r = y - level; return {-(std::log(2 * M_PI * v) + r * r / v) / 2, r / v, -1 / v}; }
  if (family == 2) { double mean = std::exp(level); return {y * level - mean - std::lgamma(y + 1), y - mean, -mean}; }
  double upTo = 1 / (1 + std::exp(level - extra[y])), below = 1 / (1 + std::exp(level - extra[y - 1]));
  return {std::log(upTo - below), upTo + below - 1, -upTo * (1 - upTo) - below * (1 - below)};
}', '
NumericMatrix subject_logliks(int family, NumericVector p, NumericVector extra, NumericVector y, NumericVector x,
                              NumericVector w, IntegerVector ends) {
  NumericMatrix out(ends.size(), 2);
  for (int i = 0, from = 0; i < ends.size(); from = ends[i++]) for (int drug = 0; drug < 2; drug++) {
    double u1 = 0, u2 = 0, s1 = 0, s2 = 0, last = R_NegInf;
    out(i, drug) = R_NaN;
    for (int step = 0; step < 200; step++) {
      double joint = -(u1 * u1 + u2 * u2) / 2, g1 = -u1, g2 = -u2, h11 = 1, h12 = 0, h22 = 1;
      for (int j = from; j < ends[i]; j++) {
        double z1 = p[1], z2 = drug * p[4] * w[j];
        Density d = density(family, y[j], p[0] + p[2] * x[j] + drug * p[3] * w[j] + z1 * u1 + z2 * u2, extra);
        joint += d.log; g1 += d.slope * z1; g2 += d.slope * z2;
        h11 -= d.bend * z1 * z1; h12 -= d.bend * z1 * z2; h22 -= d.bend * z2 * z2;
      }
      if (!(joint > last - 1e-9)) { u1 -= s1 /= 2; u2 -= s2 /= 2; continue; }
      double det = h11 * h22 - h12 * h12;
      s1 = (h22 * g1 - h12 * g2) / det; s2 = (h11 * g2 - h12 * g1) / det;
      if (s1 * g1 + s2 * g2 < 1e-18) { out(i, drug) = joint - std::log(det) / 2; break; }
      last = joint; u1 += s1; u2 += s2;
    }
  }
  return out;
}')

START <- list(
  continuous = c(base = 28, omega_base = 5, change = -0.2, effect = -0.2, omega_effect = 0.3, a = 4),
  ordinal = c(base = 6, omega_base = 2, change = -0.5, effect = -0.3, omega_effect = 0.5, gap2 = 3, gap3 = 2),
  counts = c(base = 1.7, omega_base = 0.9, change = -0.1, effect = -0.1, omega_effect = 0.2))[[family]]

# Minimises -2 log L over the entries of `start`. `share` gives each subject's probability of following the drug model.
fit <- function(logliks, share, start) {
  objective <- function(p) {
    L <- logliks(p); P <- share(p); top <- pmax(L[, 1], L[, 2])
    value <- -2 * sum(top + log((1 - P) * exp(L[, 1] - top) + P * exp(L[, 2] - top)))
    if (is.finite(value)) value else 1e12
  }
  positive <- grepl("^(omega_|gap|a$|mix$)", names(start))
  nlminb(start, objective, lower = ifelse(positive, 0, -Inf), upper = ifelse(names(start) == "mix", 1, Inf))
}
best <- function(fits) fits[[which.min(sapply(fits, `[[`, "objective"))]]
# The slope by an SD is zero at zero, so a search that starts there stays there.
off_zero <- function(p) replace(p, names(p) == "omega_effect" & p < 0.01, 0.01)

both_tests <- function(point, records) {
  rows <- subset(records, replicate == 1)
  rows <- rows[order(rows$ID), ]
  shape <- function(text) as.numeric(eval(parse(text = text), list(t = rows$TIME)))
  x <- shape(point$variables.placebo); w <- shape(point$variables.drug); ends <- cumsum(rle(rows$ID)$lengths)
  logliks <- function(p) {
    p <- replace(c(START * 0, mix = 0), names(p), p)
    extra <- switch(family, continuous = p["a"], ordinal = c(-Inf, 0, cumsum(p[c("gap2", "gap3")]), Inf), counts = 0)
    subject_logliks(match(family, c("continuous", "ordinal", "counts")) - 1, p, extra, rows$DV, x, w, ends)
  }
  start <- START[names(START) != "omega_effect" | point$variables.effect == "varying"]
  placebo <- fit(logliks, function(p) 0, start[!grepl("effect", names(start))])
  moved <- grepl("effect", names(start))
  base <- best(lapply(1:40, function(k) {
    far <- replace(start, moved, abs(start[moved]) * exp(rnorm(sum(moved), 0, 1.5)))
    fit(logliks, function(p) 0.5, replace(far, "effect", far["effect"] * (-1)^k))
  }))
  t(sapply(split(records, records$replicate), function(dealt) {
    arm <- dealt$ARM[match(unique(rows$ID), dealt$ID)]
    standard <- fit(logliks, function(p) arm, start)
    starts <- list(c(off_zero(base$par), mix = 0.5), c(off_zero(standard$par), mix = 0.95))
    full <- best(lapply(starts, fit, logliks = logliks, share = function(p) ifelse(arm == 1, p["mix"], 1 - p["mix"])))
    c(standard = placebo$objective - standard$objective, ima = base$objective - full$objective)
  }))
}

set.seed(1)
points <- read_table("points")
records <- subset(read_table("records"), !is.na(DV))
found <- read_table("replicate-comparisons")
chosen <- if (length(arguments) > 2) as.integer(arguments[-(1:2)]) else points$point
print(do.call(rbind, lapply(chosen, function(at) {
  point <- points[at, ]
  inR <- both_tests(point, subset(records, point == at))
  do.call(rbind, lapply(colnames(inR), function(test) {
    ours <- subset(found, point == at & name == test)
    df <- if (test == "standard" && point$variables.effect == "varying") 2 else 1
    theirs <- inR[, test] > qchisq(0.95, df)
    difference <- ours$statistic - inR[, test]
    data.frame(point = at, test, successes = sum(ours$decision == "success"), inR = sum(theirs),
               otherDecision = sum(theirs != (ours$decision == "success")), medianDifference = median(abs(difference)),
               higher = sum(difference > 0.05), lower = sum(difference < -0.05))
  }))
})), digits = 2, row.names = FALSE)
