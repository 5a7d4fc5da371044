contamination:
  lengths:
  - 200
  - 600
  - 5000
  repeats: 200
  track_lengths:
  - 25
  - 50
  - 100
  - 250
  - 500
  tracks: 1638
  track_sets: 60
  volatility_hurst:
  - 0.1
  - 0.3
  - 0.5
  days: 2500
  markets: 150
datasets:
  sp500:
    name: S&P 500
    type: series
    package: sp500
    unit: index points
    kind: prices
    credit: S&P Dow Jones Indices, as shipped in the arch package
  nasdaq:
    name: NASDAQ Composite
    type: series
    package: nasdaq
    unit: index points
    kind: prices
    credit: Nasdaq, as shipped in the arch package
  wti:
    name: WTI crude oil
    type: series
    package: wti
    unit: USD per barrel
    kind: prices
    credit: FRED series DCOILWTICO, as shipped in the arch package
  vix:
    name: VIX
    type: series
    package: vix
    unit: per cent
    kind: prices
    studies:
    - roughness
    credit: Cboe, as shipped in the arch package
  sp500_volatility:
    name: S&P 500 range volatility
    type: series
    package: sp500_volatility
    unit: log of daily volatility
    kind: path
    credit: computed from the daily high and low of the S&P 500 in the arch package
  nasdaq_variance:
    name: NASDAQ range variance
    type: series
    package: nasdaq_variance
    unit: daily variance
    kind: variance
    studies:
    - contamination
    credit: computed from the daily high and low of the NASDAQ Composite in the arch
      package
  co2:
    name: Carbon dioxide at Mauna Loa
    type: series
    package: co2
    unit: ppm
    studies:
    - gap_filling
    - leaderboard
    credit: Keeling and Whorf (2004), as shipped in the statsmodels package
  sunspots:
    name: Sunspots
    type: series
    package: sunspots
    unit: yearly number
    studies:
    - gap_filling
    - leaderboard
    credit: National Geophysical Data Center, as shipped in the statsmodels package
  nile:
    name: Nile flow at Aswan
    type: series
    package: nile
    unit: 100 million cubic metres
    kind: noise
    credit: Cobb (1978), as shipped in the statsmodels package
  digits: false
  photos: false
  sh600000:
    name: SPD Bank (600000)
    type: series
    adjusted: false
    kind: prices
    ticker: 600000.SS
    start: '2024-01-01'
    end: '2024-12-31'
    unit: CNY
    credit: Shanghai Stock Exchange, through Yahoo Finance
    path: 600000.SH_2024.csv
    column: close
  sh600004:
    name: Baiyun Airport (600004)
    type: series
    adjusted: false
    kind: prices
    ticker: 600004.SS
    start: '2024-01-01'
    end: '2024-12-31'
    unit: CNY
    credit: Shanghai Stock Exchange, through Yahoo Finance
    path: 600004.SH_2024.csv
    column: close
  aapl:
    name: Apple
    type: series
    adjusted: false
    kind: prices
    ticker: AAPL
    start: '2013-01-01'
    end: '2023-12-31'
    unit: USD
    credit: Yahoo Finance
    path: us_stocks_2013_2023.csv
    column: AAPL
  amzn:
    name: Amazon
    type: series
    adjusted: false
    kind: prices
    ticker: AMZN
    start: '2013-01-01'
    end: '2023-12-31'
    unit: USD
    credit: Yahoo Finance
    path: us_stocks_2013_2023.csv
    column: AMZN
  googl:
    name: Alphabet
    type: series
    adjusted: false
    kind: prices
    ticker: GOOGL
    start: '2013-01-01'
    end: '2023-12-31'
    unit: USD
    credit: Yahoo Finance
    path: us_stocks_2013_2023.csv
    column: GOOGL
  msft:
    name: Microsoft
    type: series
    adjusted: false
    kind: prices
    ticker: MSFT
    start: '2013-01-01'
    end: '2023-12-31'
    unit: USD
    credit: Yahoo Finance
    path: us_stocks_2013_2023.csv
    column: MSFT
  mnist:
    name: MNIST
    type: images
    download: mnist
    credit: Yann LeCun and Corinna Cortes, from NIST data
    path: mnist.npz
  fashion_mnist:
    name: Fashion-MNIST
    type: images
    download: fashion-mnist
    credit: Zalando SE (MIT licence)
    path: fashion-mnist
    studies:
    - generation
  cifar10:
    name: CIFAR-10
    type: images
    download: cifar10
    credit: Alex Krizhevsky, Vinod Nair and Geoffrey Hinton
    path: cifar10_sample.npz
estimators:
  lengths:
  - 256
  - 1024
  - 4096
  hurst:
  - 0.1
  - 0.3
  - 0.5
  - 0.7
  - 0.9
  repeats: 2000
gap_filling:
  points: 200
  paths: 1000
  repeats:
    sparse: 60
    outages: 10
    ahead: 10
  leave_out:
  - biharmonic
  - cnp
  - dkl
  - sde_matching
  - dbpt_calibrated
  - dbpt_pointwise
generation:
  forms:
  - appendix
  schedules:
    decreasing:
    - 0.8
    - 0.3
    increasing:
    - 0.3
    - 0.5
  yardsticks:
  - balanced
  seeds: 3
  longest_side: 32
  share_a_job: false
  training:
    steps: 4000
    epochs: 0
    batch: 32
    learning_rate: 0.002
    widths:
    - 32
    - 64
    patch: 2
    blocks: 1
    mixture: 0
    snapshots: 4
  scoring:
    scored_images: 128
    curve_images: 48
    ode_steps: 24
    samples: 500
    sampler_steps: 100
heston:
  skip: []
  last: 0
  ess: 500
  forecast_days: 10
  models:
  - elastic-skew-t
  - heston
  - garch-t
  - gjr-t
  - gjr-skew-t
  refit_every: 63
  choice:
    last: 0
    refit_every: 252
  calibration:
    simulations: 300
    days: 252
    ess: 200
heston_post:
  steps: 252
  repeats: 300
  samplers:
  - mclmc-post
  - mclmc-centred
  - nuts-centred
  - mclmc
  - adjusted-mclmc
  - nuts
  sampled_repeats: 300
  mclmc_steps: 20000
  compared_repeats: 4
  series_in_a_job: 50
  chains:
    chains: 2
    warmup: 400
    draws: 1000
    most_draws: 4000
    halvings: 2
  training:
    simulations: 500000
    updates: 20000
    batch: 512
  hybrid:
    draws: 500
    particles: 2048
    example_particles: 2048
    calibration: 2000
  low_xi:
    steps: 1000
    repeats: 100
hurst_function:
  steps: 200
  paths:
  - 1
  - 5
  - 10
  - 20
  repeats: 100
image_completion:
  grey:
    images: 20
    seen: 100
    sweep:
    - 400
  colour:
    images: 20
    seen: 500
    sweep:
    - 125
  longest_side: 32
  paths: 400
  steps_on_nines: 10000
  not_swept:
  - warped_gp
  - dkl
  - cnp
  - dbpt_calibrated
  leave_out:
  - sde_matching
  batch: 10
  share_a_job:
  - kernel_average
  - gp
  - warped_gp
  - fractional_sde
  - linear
  - biharmonic
  - markov
  split:
    dbpt_pointwise: 4
imputation:
  benchmarks:
  - packaged
  - ett
  - aqi
  - m4
  methods:
  - default
  - kalman
  - iterative
  - linear
  rows: 2500
  repeats: 8
  folder: local/benchmarks
  outages: local/benchmarks/gaps
  shifts:
    hourly_rain: 4
interpolation:
  points: 242
  repeats: 50
  paths: 10000
  leave_out: []
  batch: 10
  share_a_job:
  - gp
  - warped_gp
  - markov
  - linear
  - biharmonic
  split: {}
latent_sde:
  base:
    paths: 1
    points: 200
    solver_steps: 400
    inducing: 70
  sweeps:
    paths:
    - 1
    - 20
    points:
    - 100
    - 400
    solver_steps:
    - 100
    - 400
    inducing:
    - 20
    - 70
  repeats: 8
  sweep_repeats: 3
  training:
    steps: 3000
    samples: 1024
    learning_rate: 0.1
  torchsde_steps: 300
  cases_per_job: 8
leaderboard:
  window: 500
  origins: 50
  own_origins: 100
  paths: 1000
  price_models:
  - pool
  - heston
  - elastic-skew-t
  - garch-t
  - gjr-t
  leave_out:
  - warped_gp
  - markov
  - biharmonic
  - dkl
  - sde_matching
  - cnp
  - dbpt_pointwise
  share_a_job:
  - bridge
  - local_level
  - linear
  split:
    kernel_average: 3
    gp: 2
    fractional_sde: 4
    dbpt_calibrated: 3
  price_jobs: 3
models:
  auto:
    name: noisefit (default)
    use: auto
    settings: {}
    studies:
    - gap_filling
  kernel_average:
    name: Kernel average
    use: kernel_average
    settings: {}
  gp:
    name: GP
    use: gp
    settings: {}
  warped_gp:
    name: Warped GP
    use: warped_gp
    settings: {}
  markov:
    name: Markov
    use: markov
    settings: {}
  bridge:
    name: Brownian bridge
    use: bridge
    settings: {}
    studies:
    - gap_filling
    - leaderboard
  local_level:
    name: Local level (statsmodels)
    use: local_level
    settings: {}
    studies:
    - gap_filling
    - leaderboard
  sklearn_gp:
    name: GP (scikit-learn)
    use: sklearn_gp
    settings: {}
    studies:
    - gap_filling
  linear:
    name: Linear interpolation
    use: linear
    settings: {}
  biharmonic:
    name: Biharmonic inpainting
    use: biharmonic
    settings: {}
  dkl:
    name: Deep kernel
    use: dkl
    settings: {}
  nggp:
    name: NGGP
    use: nggp
    settings: {}
    studies:
    - interpolation
  sde_matching:
    name: SDE Matching
    use: sde_matching
    settings:
      start: flat
  fractional_sde:
    name: Latent fractional SDE
    use: fractional_sde
    settings: {}
  cnp:
    name: CNP
    use: cnp
    settings: {}
  cnp_early:
    name: CNP, stopped early
    use: cnp
    settings:
      steps: 60
    studies:
    - interpolation
  dbpt_pointwise:
    name: DBPT, as published
    use: dbpt_pointwise
    settings:
      image_steps: 6000
  dbpt:
    name: DBPT, dense
    use: dbpt
    settings: {}
  dbpt_calibrated:
    name: DBPT, calibrated
    use: dbpt_calibrated
    settings: {}
optimisation:
  evaluations: 35
  repeats: 100
  paths: 200
  optuna: true
  leave_out:
  - fractional_sde
  - dbpt
  - dbpt_calibrated
  batch: 20
  share_a_job:
  - gp
  - warped_gp
  - markov
  - linear
  - biharmonic
  split:
    sde_matching: 2
    cnp: 2
    dbpt_pointwise: 2
samplers:
  steps: 200
  paths: 5
  hurst:
  - 0.05
  - 0.1
  - 0.2
  - 0.3
  - 0.4
  - 0.45
  - 0.55
  - 0.6
  - 0.7
  - 0.8
  - 0.9
  - 0.95
  refinement:
  - 100
  - 200
  - 400
  - 1000
stocks:
  series:
  - aapl
  - amzn
  - googl
  - msft
  points: 501
  inducing: 70
  repeats: 3
  training:
    steps: 3000
    samples: 1024
    learning_rate: 0.1
volatility:
  skip: []
  last: 0
  ess: 1000
  days: 10
  refit_every: 21
  prices: {}
studies:
- samplers
- hurst_function
- latent_sde
- stocks
- generation
- interpolation
- image_completion
- optimisation
- heston_post
- estimators
- contamination
- roughness
- volatility
- heston
- gap_filling
- imputation
- leaderboard
version: 1
preset: paper
seed: 2022
device: auto
run: published
