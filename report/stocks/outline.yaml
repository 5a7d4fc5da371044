title: Latent fractional SDEs on stock prices
part: tong
place: 40
captions:
  stock_fits: >-
    The latent SDE with a learnt Hurst function, after Tong et al.'s Figures 15 to 18. Left: the
    posterior of Tong et al.'s objective over the training period, then the variational fit's one-step
    forecasts. Right: each objective's Hurst function, and the variational one's 95% band. Look for
    whether that band leaves the dashed line at one half.
  stock_scores: >-
    Scores on each series, after Tong et al.'s Figures 12 to 14. Lower is better. Colour is the
    objective and shape the noise; only Tong et al.'s objective has the posterior of the first panel.
    Bars are 95% intervals over the test days: look for any that lies wholly below the random walk's
    dashed line.
