quick:
  benchmarks: [packaged] # or ett, aqi, m4
  methods: [default, kalman, iterative, linear]
  rows: 2500 # of each packaged table, at most
  repeats: 4 # masks of each packaged table
  folder: "" # holds local copies of the downloads, plain or gzipped
  outages: "" # a folder of CSV files with a time, a value, masks hide_0 ..., and predictors
  shifts: {} # by the name of such a file: how often each of its masks is moved along

smoke:
  methods: [default, linear]
  rows: 300
  repeats: 1

paper:
  benchmarks: [packaged, ett, aqi, m4]
  repeats: 8
