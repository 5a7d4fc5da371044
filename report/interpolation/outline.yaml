title: Series from a tenth of their points
part: dbpt
place: 10
captions:
  series_bands: >-
    Each model's mean and 95% band on the first split of real series. A column has one vertical
    scale, in the series' own unit. See whether a band widens between the observed points, and whether
    it holds the truth.
  synthetic_bands: >-
    Each model's mean and 95% band on one path of each synthetic process. A column has one vertical
    scale. On the left only points 10 and 20 are observed, as in the DBPT paper's figure; we show the first
    path on which those two differ. Where the truth leaves a band, that model is too sure of itself.
  interpolation_scores: >-
    Each model's CRPS, where lower is better, and how often its 95% band holds the hidden truth.
    Bars are 95% intervals over repeats. A calibrated model lies on the dashed line.
  dbpt_variants: >-
    DBPT's mean, its 95% band and one of its paths on the synthetic GP. The top row changes the
    decoder or the loss, and the bottom row the generator's grid. See what happens between the seen
    points.
