# Tong et al. give no tolerances, so these are ours. Fits are of the authors' variant.
- id: latent_recovers_hurst
  headline: The latent SDE recovers h(t)
  unit: RMSE
  source: Tong et al. (2022), Figures 10 and 11
  claim: The latent SDE, trained by its Girsanov bound, captures the course of h(t).
  published: shown in a figure
  measure: RMSE of h(t) with the most paths. The best constant has about 0.21.
  at_most: 0.15
- id: latent_more_paths
  source: Tong et al. (2022), C.3
  claim: The learnt h(t) nears the true one as paths are added.
  published: shown in a figure
  measure: RMSE with the most paths less RMSE with the fewest.
  at_most: -0.01
- id: latent_beats_ratio_when_smooth
  source: Tong et al. (2022), Figure 10
  claim: Where h(t) is high, the learnt function is better than the ratio estimate.
  published: shown in a figure
  measure: Its RMSE less the ratio estimator's where h exceeds 1/2, with the most paths.
  at_most: 0
- id: latent_overestimates_when_rough
  source: Tong et al. (2022), Figures 10 and 11
  claim: Where h(t) is low, the learnt function overestimates it slightly.
  published: shown in a figure
  measure: Its mean error where h is below 1/2, with the most paths.
  at_least: 0
  at_most: 0.15
- id: latent_fit_at_any_size
  source: Tong et al. (2022), Figure 9
  claim: The average log-likelihood is similar for 100 to 400 points.
  published: shown in a figure
  measure: Log-likelihood a point with the most points, less that with the fewest.
  at_least: -0.5
  at_most: 0.5
- id: latent_small_steps
  source: Tong et al. (2022), C.3
  claim: Small solver steps help training.
  published: no figure given
  measure: Log-likelihood a point at the smallest step, less that at the largest.
  at_least: 0
- id: latent_small_steps_when_rough
  source: Tong et al. (2022), C.3
  claim: Small solver steps help most where h(t) is below 1/2.
  published: no figure given
  measure: The gain in log-likelihood a point where h is below 1/2, less the gain elsewhere.
  at_least: 0
- id: latent_inducing_points
  source: Tong et al. (2022), C.1
  claim: Training is not sensitive to the number of inducing points.
  published: no figure given
  measure: Log-likelihood a point with the most inducing points, less that with the fewest.
  at_least: -0.5
  at_most: 0.5
- id: mbm_covariance_extends_fbm
  source: Tong et al. (2022), eq 15-16
  claim: For a constant h, the covariance of mBm as printed is that of fBm.
  published: exact
  measure: The largest relative error at H = 0.7.
  at_most: 0.001
- id: mbm_variance_derivative
  source: Tong et al. (2022), A.3
  claim: The printed derivative is that of the variance of mBm.
  published: exact
  measure: >-
    The largest relative error against a numerical derivative, for the rising function and eq 16
    with its factor 1/2.
  at_most: 0.001
- id: mbm_increment_moments
  source: Tong et al. (2022), eq 26
  claim: The moments of an increment of mBm scale by the local h(t).
  published: exact
  measure: >-
    The largest relative error of the second moment over 200 steps, for the falling function and eq
    16 with its factor 1/2.
  at_most: 0.1
- id: fgn_self_similar
  source: Tong et al. (2022), A.4
  claim: Sums of fractional Gaussian noise over blocks have its covariance, rescaled.
  published: exact
  measure: The largest relative error for blocks of 16, at H = 0.3 and 0.8.
  at_most: 0.001
- id: fgn_long_memory
  source: Tong et al. (2022), A.4
  claim: The autocovariance of fractional Gaussian noise falls as the printed power of the lag.
  published: asymptotic
  measure: The largest relative error at lag 1,000, at H = 0.6 and 0.9.
  at_most: 0.001
- id: theorem_1_bound
  source: Tong et al. (2022), Theorem 1 and B.2
  claim: The KL divergence between the solutions is at most a power of that between the noises.
  published: a power below 1/6
  measure: >-
    The slope of one against the other on logarithmic axes as inducing points are added, for a linear
    equation and the worst of six H from 0.35 to 0.9. A slope of 1/6 suffices for every such power.
  at_least: 0.1667
