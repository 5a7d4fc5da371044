# One run of stochvol's sampler with leverage, at its defaults: Rscript stochvol.R SEED < returns
# It prints its CPU and wall seconds and its version, and then the draws.
returns <- scan("stdin", quiet = TRUE)
set.seed(as.integer(commandArgs(trailingOnly = TRUE)))
sample <- stochvol::svlsample  # loaded before the clock starts
took <- system.time(fit <- sample(returns - mean(returns), keeptime = "last", quiet = TRUE))
cat(took[["user.self"]] + took[["sys.self"]], took[["elapsed"]], format(packageVersion("stochvol")), "\n")
draws <- as.matrix(stochvol::para(fit))[, stochvol::sampled_parameters(fit)]
write.table(draws, row.names = FALSE, col.names = FALSE)
