# Writes missing-data.json: Kenward-Roger and conditional mean imputation on trial.csv. Run it from here.
suppressMessages({library(lmerTest); library(mmrm)})
d <- read.csv("trial.csv")
d$group <- factor(d$group, unique(d$group)); d$visit <- factor(d$time); d$subject <- factor(d$id)
few <- droplevels(d[d$id <= 30, ])
terms <- function(s) lapply(setNames(nm = rownames(s)), function(name) unname(signif(s[name, 1:3], 9)))

mixed <- function(formula) {
  fit <- lmer(as.formula(formula), few, control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10)))
  list(formula = formula, terms = terms(coef(summary(fit, ddf = "Kenward-Roger"))))
}
repeated <- function(structure) {
  fit <- mmrm(as.formula(sprintf("y ~ age + group + visit + %s(visit | subject)", structure)), few,
    method = "Kenward-Roger", vcov = "Kenward-Roger-Linear", optimizer = "nlminb")
  list(formula = sprintf("y ~ age + group + time + %s(time | id)", structure), terms = terms(coef(summary(fit))[2:4, ]))
}
kenwardRoger <- c(lapply(c("us", "ar1", "cs"), repeated), lapply(c("y ~ age + time + (1 | id)", "y ~ dose * time + (1 + time | id)",
  "y ~ dose * time + (time || id)", "y ~ age + time + (1 | centre) + (1 + time | id)", "y ~ age + time + (1 | id) + (1 | rater)"), mixed))

weeks <- sort(unique(few$time)); people <- few[!duplicated(few$id), c("id", "group", "age", "died")]
Y <- t(sapply(people$id, function(id) few$y[few$id == id][match(weeks, few$time[few$id == id])]))
fits <- lapply(c(0, people$id), function(out)
  mmrm(y ~ age + group * visit + us(visit | subject), few[few$id != out, ], method = "Residual", optimizer = "nlminb"))
meansOf <- function(fit, i, group) c(model.matrix(~ age + group * visit,
  data.frame(age = people$age[i], group = factor(group, levels(few$group)), visit = factor(weeks))) %*% coef(fit))
completed <- function(fit, strategy, follows) t(sapply(seq_len(nrow(Y)), function(i) {
  y <- Y[i, ]; seen <- !is.na(y); later <- seq_along(y) > max(0, which(seen)); S <- VarCorr(fit)
  own <- meansOf(fit, i, people$group[i]); other <- meansOf(fit, i, "low")
  given <- function(m) if (any(seen)) c(m + S[, seen, drop = FALSE] %*% solve(S[seen, seen], (y - m)[seen])) else m
  assumed <- if (!follows[i]) own else switch(strategy, MAR = own, copyReference = other, jumpToReference = ifelse(later, other, own),
    copyIncrements = ifelse(later, other + sum((own - other)[tail(which(seen), 1)]), own))
  ifelse(seen, y, ifelse(later, given(assumed), given(own)))
}))
conditionalMeans <- function(strategy, follows = rep(TRUE, nrow(Y))) {
  filled <- lapply(fits, completed, strategy, follows); n <- nrow(Y)
  shift <- is.na(Y) * 2 * (people$group == "high")
  b <- mapply(function(y, out) coef(lm(rowMeans(y + shift) ~ age + group, people, id != out))[["grouphigh"]], filled, c(0, people$id))
  signif(c(b[1], sqrt((n - 1)^2 / n * var(b[-1]))), 9)
}
imputed <- c(lapply(setNames(nm = c("MAR", "jumpToReference", "copyReference", "copyIncrements")), conditionalMeans),
  list(afterDeath = conditionalMeans("jumpToReference", people$died == 1)))
jsonlite::write_json(list(kenwardRoger = kenwardRoger, imputed = imputed), "missing-data.json", auto_unbox = TRUE, digits = NA)
