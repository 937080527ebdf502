# Fit each case of FOLDER/cases.json with glmer or lmerTest, and write FOLDER/NAME.MODE.json unless it exists.
#   default  plain glmer, or lmer with lmerTest's summary, for its CPU time
#   tight    small tolerances, as the reference for the numbers
#   again    the same from the case's start, with a Hessian whose steps are well above the noise
#   full     tight, with car's type III tests or emmeans's tables
suppressMessages({library(lmerTest); library(jsonlite)})
folder <- commandArgs(TRUE)[1]
mode <- commandArgs(TRUE)[2]
quietly <- function(x) try(suppressMessages(suppressWarnings(x)), silent = TRUE)

careful_se <- function(model, deviance) {
  theta <- getME(model, "theta")
  steps <- c(rep(2e-3, length(theta)), 0.01 * sqrt(diag(quietly(vcov(model, use.hessian = FALSE)))))
  hessian <- optimHess(c(theta, fixef(model)), deviance, control = list(ndeps = steps))
  sqrt(2 * diag(MASS::ginv(hessian, 1e-12)))[-seq_along(theta)]
}

cell_tables <- function(model, cells) {
  grid <- emmeans::emmeans(model, cells, lmer.df = "satterthwaite", nesting = NULL)
  means <- na.omit(as.data.frame(grid))
  pairs <- na.omit(as.data.frame(emmeans::contrast(grid, "revpairwise", by = if (length(cells) > 1) cells[-1])))
  list(means = with(means, data.frame(estimate = emmean, se = SE, df)),
       pairwise = with(pairs, data.frame(estimate, se = SE, df, p_tukey = p.value)))
}

linear_results <- function(model, factors) {
  table <- coef(summary(model))
  tests <- anova(model)
  cells <- if (mode == "full" && length(factors)) cell_tables(model, factors)
  c(list(df = I(unname(table[, "df"])), sigma = sigma(model),
         type3 = data.frame(term = rownames(tests), df1 = tests$NumDF, df2 = tests$DenDF, F = tests$F)), cells)
}

wald_tests <- function(model) {  # these are type III only under sum contrasts
  tests <- car::Anova(model, type = 3)[-1, ]
  list(type3 = data.frame(term = rownames(tests), chisq = tests$Chisq, p = tests[[3]]))
}

fit <- function(case, data, ...) {
  linear <- case$link == "identity"
  formula <- as.formula(case$formula)
  factors <- names(Filter(Negate(is.numeric), model.frame(nobars(formula), data)[-1]))
  coding <- if (case$contrasts == "sum" && length(factors)) Map(function(f) "contr.sum", factors)
  family <- if (linear) list(REML = !case$ml) else list(binomial(case$link), nAGQ = case$agq)
  weights <- if (length(case$weights)) list(weights = data[[case$weights]])
  arguments <- c(list(formula, data, contrasts = coding, ...), family, weights)
  run <- function(...) quietly(do.call(if (linear) lmer else glmer, c(arguments, ...)))
  cpu <- sum(system.time({model <- run(); if (linear) quietly(summary(model))})[1:2])
  if (inherits(model, "try-error")) return(list(cpu_seconds = cpu))
  table <- if (length(fixef(model))) quietly(coef(summary(model))) else matrix(0, 0, 2)
  se <- if (mode == "again" && !linear) careful_se(model, run(devFunOnly = TRUE)) else table[, 2]
  random <- Map(function(group, terms) list(group = group, terms = I(terms)), names(model@cnms), model@cnms)
  more <- if (linear && mode != "default") quietly(linear_results(model, factors)) else if (mode == "full" && length(coding)) wald_tests(model)
  c(more, list(
    fixed = data.frame(term = as.character(rownames(table)), estimate = table[, 1], se = se, row.names = NULL),
    random = unname(random), logLik = c(logLik(model)), n_obs = nobs(model),
    singular = isSingular(model), cpu_seconds = cpu
  ))
}

tight_fit <- function(case, data) {
  if (case$link == "identity") {
    control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10, maxfun = 2e5))
    return(fit(case, data, control = control, start = if (mode == "again") unlist(case$start$theta)))
  }
  for (tolerance in c(1e-13, 1e-11, 1e-9)) {  # the first that does not abort
    control <- glmerControl("bobyqa", tolPwrss = tolerance, nAGQ0initStep = mode != "again",
                            optCtrl = list(rhoend = 1e-9, maxfun = 2e5))
    result <- fit(case, data, control = control, start = if (mode == "again") lapply(case$start, unlist))
    if (!is.null(result$logLik)) break
  }
  result
}

warm <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), cbpp, binomial)
warm <- summary(lmer(Reaction ~ Days + (Days | Subject), sleepstudy))
for (case in read_json(file.path(folder, "cases.json"))) {
  out <- file.path(folder, paste(case$name, mode, "json", sep = "."))
  if (file.exists(out)) next
  data <- read.csv(file.path(folder, paste0(case$name, ".csv")), na.strings = "", stringsAsFactors = TRUE)
  for (name in names(case$baseline)) data[[name]] <- relevel(data[[name]], case$baseline[[name]])
  write_json(if (mode == "default") fit(case, data) else tight_fit(case, data), out, auto_unbox = TRUE, digits = NA)
}
