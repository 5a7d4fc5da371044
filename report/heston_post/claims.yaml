- id: xi_low
  headline: MCLMC underestimates ξ
  unit: estimate over truth
  source: &mclmc Barmaz (2026), on MCLMC
  claim: The MCLMC posterior systematically underestimates xi.
  published: truth in the tail
  measure: The mean of MCLMC's draws of xi over the truth, averaged over repeats.
  at_most: 0.9
- id: xi_low_reflected
  source: *mclmc
  claim: Inference that treats the Euler step as exact underestimates xi, read with the step reflected at zero.
  published: stated in words
  measure: Mean posterior mode over true xi, on long series from the continuous model, under the reflected kernel.
  at_most: 0.9
- id: xi_low_from_euler
  source: *mclmc
  claim: The low xi comes from the Euler step's error against the continuous model.
  published: offered as the likely cause
  measure: Share of the killed kernel's shortfall that goes when the data come from the Euler step itself.
  at_least: 0.5
- id: xi_low_not_mixing
  source: *mclmc
  claim: The low xi is not due to poor mixing.
  published: stated in words
  measure: MCLMC's mean of xi from a flat start, less the grid's under the same kernel, in posterior sds, over repeats.
  at_least: -0.3
  at_most: 0.3
- id: mclmc_step_bias
  source: *mclmc
  claim: The bias from MCLMC's own step is small, as its adjusted version can confirm.
  published: suggested as a check
  measure: MCLMC's mean of xi less adjusted MCLMC's, in posterior sds, on the series that both sampled.
  at_least: -0.3
  at_most: 0.3
- id: mclmc_beats_nuts_centred
  source: *mclmc
  claim: MCLMC copes with a long latent path better than NUTS, in the published coordinates.
  published: stated in words
  measure: &efficiency Smallest ESS per gradient after warm-up, reruns counted, MCLMC over NUTS, on the series that both sampled.
  at_least: 1
- id: mclmc_beats_nuts_whitened
  source: *mclmc
  claim: MCLMC copes with a long latent path better than NUTS, read with our whitened coordinates.
  published: stated in words
  measure: *efficiency
  at_least: 1
- id: mclmc_mu_rho
  source: *mclmc
  claim: MCLMC recovers mu and rho.
  published: shown in figures
  measure: Coverage of MCLMC's 90% intervals over repeats.
  at_least: 0.75
- id: mclmc_kappa_theta
  source: *mclmc
  claim: MCLMC's kappa and theta are consistent with the truth.
  published: shown in figures
  measure: Coverage of MCLMC's 90% intervals over repeats.
  at_least: 0.75
- id: mclmc_regimes
  source: *mclmc
  claim: MCLMC's path captures the timing of volatility regimes.
  published: shown in a figure
  measure: Correlation of its median with the true variance, averaged over repeats.
  at_least: 0.7
- id: mclmc_damps_peaks
  source: *mclmc
  claim: MCLMC's path has peaks that are consistently too low.
  published: shown in a figure
  measure: Its median over the true variance, on the tenth of days of highest true variance.
  at_most: 0.95
- id: mclmc_band
  source: *mclmc
  claim: MCLMC's 80% band is not overconfident.
  published: shown in a figure
  measure: Share of days on which its band holds the truth.
  at_least: 0.7
- id: mclmc_band_widens
  source: *mclmc
  claim: MCLMC's band is narrow in calm periods and wide in spikes.
  published: shown in a figure
  measure: Correlation of its band width with the true variance.
  at_least: 0.5
- id: npe_calibrated
  headline: The neural posterior is calibrated
  unit: coverage of 90% intervals
  source: &npe Barmaz (2026), on NPE
  claim: The neural posterior is well calibrated.
  published: judged from one series
  measure: Coverage of the basic flow's 90% intervals, over series from the prior.
  at_least: 0.85
  at_most: 0.95
- id: npe_wider
  source: *npe
  claim: The neural posterior is less concentrated than MCLMC's.
  published: shown in figures
  measure: The mean sd of xi, basic flow over MCLMC.
  at_least: 1
- id: npe_covers_better
  source: *npe
  claim: The neural posterior is better calibrated than MCLMC's.
  published: judged from one series
  measure: How much nearer to 90% the basic flow's coverage of xi is than MCLMC's.
  at_least: 0.01
- id: npe_recovers_rho
  source: *npe
  claim: The neural posterior recovers the drift and the leverage.
  published: shown in a figure
  measure: Coverage of the basic flow's 90% intervals for mu and rho over repeats, as for MCLMC.
  at_least: 0.75
- id: npe_draw_time
  source: *npe
  claim: Once trained, the flow is cheap to use.
  published: stated in words
  measure: CPU seconds for 1,000 draws for a new series.
  at_most: 1
- id: tempering_for_noise
  source: &particles Barmaz (2026), on particle filtering
  claim: The weights need tempering because the filter's likelihood is noisy.
  published: stated in words
  measure: Untempered ESS with the exact likelihood over that with the filter's, on the example.
  at_least: 1.5
- id: final_variance_covered
  source: *particles
  claim: The hybrid's 80% interval for the last variance holds the truth.
  published: shown for one series
  measure: Its coverage over repeats.
  at_least: 0.6
- id: final_variance_skewed
  source: *particles
  claim: The posterior of the last variance has a long right tail.
  published: shown in a figure
  measure: The upper part of the 80% interval over the lower, split at the median.
  at_least: 1.1
- id: ffbsi_band
  source: &smoothing Barmaz (2026), on smoothing
  claim: FFBSi's 80% band holds the truth most of the time, and is not too wide.
  published: shown in a figure
  measure: Share of days on which it holds the truth.
  at_least: 0.7
  at_most: 0.9
- id: ffbsi_keeps_peaks
  headline: The hybrid does not damp peaks
  unit: height over the truth's
  source: *smoothing
  claim: With the hybrid, peaks are no longer systematically damped.
  published: shown in a figure
  measure: Its median over the true variance, on the tenth of days of highest true variance.
  at_least: 0.95
- id: ffbsi_closer
  headline: The hybrid tracks variance better than MCLMC
  unit: RMSE over MCLMC's
  source: *smoothing
  claim: The hybrid reconstructs the variance better than MCLMC.
  published: shown in figures
  measure: RMSE of the median path, hybrid over MCLMC.
  at_most: 1
