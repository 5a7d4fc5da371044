# The texts' own data and sizes. What is not listed is as in quick.yaml.
# Give a data set a `path` in your config to use a local copy in place of its download.

samplers:
  refinement: [100, 200, 400, 1000]

estimators:
  lengths: [256, 1024, 4096]
  repeats: 2000

gap_filling:
  paths: 2000
  repeats: { sparse: 200, outages: 50, ahead: 50 }
  leave_out: [biharmonic]

hurst_function:
  paths: [1, 5, 10, 20]
  repeats: 100

heston:
  ess: 2000
  refit_every: 21
  choice: { refit_every: 252 }
  calibration: { simulations: 1000, days: 252, ess: 400 }

heston_post:
  repeats: 100
  samplers: [mclmc-post, mclmc-centred, nuts-centred, mclmc, adjusted-mclmc, nuts]
  sampled_repeats: 40
  chains: { chains: 4, warmup: 600, draws: 2000, most_draws: 8000, halvings: 3 } # 20,000 steps or more
  training: { simulations: 500000, updates: 20000, batch: 512 }
  hybrid: { draws: 2000, particles: 2048, calibration: 2000 }
  low_xi: { repeats: 200 }

interpolation:
  paths: 10000

image_completion:
  # Five repeats of one image from each class.
  grey: { images: 50, sweep: [200, 300, 400] }
  colour: { images: 50, sweep: [125, 250] }
  paths: 1000
  steps_on_nines: 20000
  not_swept: []

optimisation:
  evaluations: 35
  repeats: 10
  paths: 1000
  leave_out: []

models:
  dkl: &on_a_gpu_if_any { settings: { device: auto } }
  sde_matching: *on_a_gpu_if_any
  cnp: *on_a_gpu_if_any
  cnp_early: *on_a_gpu_if_any
  dbpt_pointwise: *on_a_gpu_if_any
  dbpt: *on_a_gpu_if_any
  dbpt_calibrated: *on_a_gpu_if_any

datasets:
  sh600000: &a_share
    ticker: 600000.SS
    name: SPD Bank (600000)
    start: 2024-01-01
    end: 2024-12-31
    adjusted: false
    unit: CNY
    kind: prices
    credit: Shanghai Stock Exchange, through Yahoo Finance
  sh600004:
    <<: *a_share
    ticker: 600004.SS
    name: Baiyun Airport (600004)
  # The text names these four stocks but no dates.
  aapl: &us_stock
    ticker: AAPL
    name: Apple
    start: 2013-01-01
    end: 2023-12-31
    adjusted: false
    unit: USD
    kind: prices
    credit: Yahoo Finance
  amzn: { <<: *us_stock, ticker: AMZN, name: Amazon }
  googl: { <<: *us_stock, ticker: GOOGL, name: Alphabet }
  msft: { <<: *us_stock, ticker: MSFT, name: Microsoft }
  digits: false
  photos: false
  mnist:
    download: mnist
    name: MNIST
    credit: Yann LeCun and Corinna Cortes, from NIST data
  fashion_mnist:
    download: fashion-mnist
    name: Fashion-MNIST
    credit: Zalando SE (MIT licence)
  cifar10:
    download: cifar10
    name: CIFAR-10
    credit: Alex Krizhevsky, Vinod Nair and Geoffrey Hinton
