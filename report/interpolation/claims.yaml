# A claim holds if its whole interval lies within `at_least` and `at_most`. The DBPT paper gives no
# tolerances, so these are ours. A published mean may be missed by its published sd.
- id: gp_suits_gp_data
  source: Noise-to-Process, 4.1
  claim: The GP beats the Markov model on GP data.
  published: shown in a figure
  measure: CRPS of the GP over that of the Markov model.
  at_most: 1
- id: markov_suits_markov_data
  source: Noise-to-Process, 4.1
  claim: The Markov model beats the GP on Markov data.
  published: shown in a figure
  measure: CRPS of the Markov model over that of the GP.
  at_most: 1
- id: cnp_miscalibrated
  source: Noise-to-Process, 4.1
  claim: A CNP trained on one trajectory is poorly calibrated.
  published: shown in a figure
  measure: Coverage of its 95% bands on the two synthetic processes.
  at_most: 0.9
- id: nggp_does_not_converge
  source: Noise-to-Process, 4.1
  claim: NGGP struggles to converge on one trajectory.
  published: stated in words
  measure: >-
    How far its training loss on the synthetic GP still moves when its steps are doubled, in nats
    for each observed point.
  at_least: 0.1
- id: dbpt_pointwise_adapts
  headline: DBPT adapts where a wrong prior fails
  unit: CRPS over the wrong prior's
  source: Noise-to-Process, 4.1
  claim: DBPT adapts to both synthetic processes, where a mismatched
    prior fails.
  published: shown in a figure
  measure: Its CRPS over that of the Markov model on GP data and the GP on Markov data.
  at_most: 1
- id: dbpt_pointwise_calibrated
  headline: DBPT's uncertainty is calibrated
  unit: coverage of 95% bands
  source: Noise-to-Process, Section 1
  claim: DBPT gives calibrated uncertainty on series.
  published: no figure given
  measure: Coverage of its 95% bands on the two synthetic processes.
  at_least: 0.9
  at_most: 0.99
- id: dbpt_bia_nll
  source: Noise-to-Process, Table 1
  claim: DBPT reaches the published NLL on Baiyun Airport.
  published: 647.92 ± 135.30
  measure: Minus the log mass of bins 0.02 wide on the series scaled to [0, 1], summed over hidden
    days.
  untestable: the DBPT paper gives no units for this score, so ours are a guess
- id: dbpt_bia_mse
  source: Noise-to-Process, Table 1
  claim: DBPT reaches the published MSE on Baiyun Airport.
  published: 5.98 ± 2.91
  measure: Squared error on the series scaled to [0, 1], summed over hidden days.
  untestable: the DBPT paper gives no units for this score, so ours are a guess
- id: dbpt_pdb_nll
  source: Noise-to-Process, Table 1
  claim: DBPT reaches the published NLL on SPD Bank.
  published: 501.00 ± 36.07
  measure: Minus the log mass of bins 0.02 wide on the series scaled to [0, 1], summed over hidden
    days.
  untestable: the DBPT paper gives no units for this score, so ours are a guess
- id: dbpt_pdb_mse
  source: Noise-to-Process, Table 1
  claim: DBPT reaches the published MSE on SPD Bank.
  published: 3.40 ± 0.80
  measure: Squared error on the series scaled to [0, 1], summed over hidden days.
  untestable: the DBPT paper gives no units for this score, so ours are a guess
- id: dbpt_pointwise_finance_place
  headline: DBPT comes second on two stocks
  unit: place of seven
  published_value: 2
  source: Noise-to-Process, Table 1
  claim: DBPT comes second on the two stocks.
  published: second, with rank 2.50
  measure: Its place among the DBPT paper's seven methods, by average rank over NLL and MSE.
  at_most: 2.5
- id: warped_gp_finance_place
  source: Noise-to-Process, Table 1
  claim: The warped GP comes first on the two stocks.
  published: first, with rank 1.75
  measure: Its place among the DBPT paper's seven methods, by average rank over NLL and MSE.
  at_most: 1.5
- id: sde_matching_finance_place
  source: Noise-to-Process, Table 1
  claim: SDE Matching does poorly on the two stocks.
  published: last, with rank 7.00
  measure: Its place among the DBPT paper's seven methods, by average rank over NLL and MSE.
  at_least: 5
- id: gp_finance_error
  source: Noise-to-Process, Table 1
  claim: The GP has a much larger error on the two stocks than DBPT.
  published: 3.2 times
  measure: MSE of the GP over that of DBPT.
  at_least: 1.5
- id: dbpt_nll_below_markov
  source: Noise-to-Process, 4.2
  claim: DBPT has a lower NLL on the two stocks than the Markov model.
  published: 574 against 710, in the DBPT paper's units
  measure: NLL of DBPT less that of the Markov model, in nats per point.
  at_most: 0
- id: dbpt_nll_below_cnp
  source: Noise-to-Process, 4.2
  claim: DBPT has a lower NLL on the two stocks than the CNP.
  published: 574 against 598, in the DBPT paper's units
  measure: NLL of DBPT less that of the better of our two CNPs, in nats per point.
  at_most: 0
- id: finer_grid_jagged
  source: Noise-to-Process, 4.5
  claim: On a finer grid, DBPT draws markedly more jagged paths.
  published: shown in a figure
  measure: Mean absolute second difference with a grid of 800 over that with 200, read at the
    same 200 points.
  at_least: 1.5
- id: finer_grid_no_closer
  source: Noise-to-Process, 4.5
  claim: Beyond 400 points, a finer grid brings DBPT little gain.
  published: shown in a figure
  measure: MSE with a grid of 800 over that with 400.
  at_least: 0.9
- id: finer_grid_miscalibrated
  source: Noise-to-Process, 4.5
  claim: On a finer grid, DBPT is worse calibrated.
  published: shown in a figure
  measure: Distance of the coverage from 95% with a grid of 800, less that with 200.
  at_least: 0
- id: mlp_decoder_worse
  source: Noise-to-Process, Appendix J
  claim: DBPT does worse with an MLP in place of its deconvolutions.
  published: shown in a figure
  measure: Its MSE over that with deconvolutions.
  at_least: 1
- id: mlp_decoder_collapses
  source: Noise-to-Process, Appendix J
  claim: With an MLP as decoder, DBPT falls towards zero away from the observed points.
  published: shown in a figure
  measure: Size of its mean at hidden points over that at observed ones, about the observed values' average.
  at_most: 0.5
- id: transformer_decoder_worse
  source: Noise-to-Process, Appendix J
  claim: DBPT does worse with a Transformer in place of its deconvolutions.
  published: shown in a figure
  measure: Its MSE over that with deconvolutions.
  at_least: 1
- id: transformer_decoder_collapses
  source: Noise-to-Process, Appendix J
  claim: With a Transformer as decoder, DBPT falls towards zero away from the
    observed points.
  published: shown in a figure
  measure: Size of its mean at hidden points over that at observed ones, about the observed values' average.
  at_most: 0.5
- id: dbpt_time_synthetic
  source: Noise-to-Process, Table 3
  claim: DBPT trains in under a minute on the synthetic task.
  published: under 1 minute
  measure: Seconds for each fit of a batch.
  untestable: the DBPT paper timed it on a machine with an A100, for a number of steps that it does not give
- id: sde_matching_time
  source: Noise-to-Process, Table 3
  claim: SDE Matching takes far longer to train than DBPT.
  published: 18 minutes against under 1
  measure: Seconds of SDE Matching, which here needs no encoder, over those of DBPT.
  untestable: the DBPT paper timed it on a machine with an A100, for a number of steps that it does not give
