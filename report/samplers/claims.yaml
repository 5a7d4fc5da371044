# A claim holds if its whole interval lies within `at_least` and `at_most`. The authors give no
# tolerances, so these are ours.
- id: sparse_gp_smooth
  headline: The sparse GP samples smooth fractional noise
  unit: relative error
  source: Tong et al. (2022), Algorithm 1
  claim: The sparse-GP sampler reproduces fractional noise with H above 1/2.
  published: no figure given
  measure: >-
    The largest relative error of the path covariance for H from 0.55 to 0.8, with 200 steps and 70
    inducing points.
  at_most: 0.1
- id: sparse_gp_rough
  headline: The sparse GP samples rough fractional noise
  unit: relative error
  source: Tong et al. (2022), Algorithm 1
  claim: The sparse-GP sampler reproduces fractional noise with H below 1/2.
  published: no figure given
  measure: >-
    The largest relative error of the path covariance for H from 0.3 to 0.45, with 200 steps and 70
    inducing points.
  at_most: 0.1
- id: sparse_gp_brownian
  source: Tong et al. (2022), Algorithms 1 and 2
  claim: At H = 1/2 the sampler gives Brownian motion.
  published: exact
  measure: Relative error of the path covariance at H = 0.5.
  at_most: 0.001
- id: sparse_gp_less_variable
  source: Tong et al. (2022), discussion of Theorem 1
  claim: The sampled path's increments vary less than the exact ones.
  published: a ratio below 1
  measure: >-
    The largest ratio of sampled to exact increment variance over all pairs of times, at H = 0.4,
    which the theorem covers.
  at_most: 1.01
- id: eigenvalue_decay
  source: Tong et al. (2022), B.3 and Figure 8
  claim: The eigenvalues of the fBm covariance decay rapidly.
  published: shown in a figure
  measure: >-
    The share of variance in the 70 largest of 200 eigenvalues, at the worst of H = 0.3, 0.5 and
    0.8.
  at_least: 0.95
- id: riemann_baseline
  source: Tong et al. (2022), eq 24-25
  claim: The baseline, as printed, samples multifractional Brownian motion.
  published: no figure given
  measure: Relative error of the path covariance for Tong et al.'s falling Hurst function.
  at_most: 0.1
