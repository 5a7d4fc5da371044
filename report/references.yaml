# cite("key") in a template gives the short form. The report lists those that it cites.
anis1976:
  short: Anis and Lloyd (1976)
  full: >-
    Anis, A. A. and Lloyd, E. H. (1976). The expected value of the adjusted rescaled Hurst range
    of independent normal summands. Biometrika 63, 111–116.
barmaz2026:
  short: Barmaz (2026)
  full: >-
    Barmaz, Y. (2026). Modern Bayesian inference algorithms for stochastic differential equations.
    Blog post, 3 January 2026. We had its text, and part of its notebook, without figures.
christoffersen1998:
  short: Christoffersen (1998)
  full: >-
    Christoffersen, P. F. (1998). Evaluating interval forecasts. International Economic Review 39,
    841–862.
daems2024:
  short: Daems et al. (2024)
  full: >-
    Daems, R., Opper, M., Crevecoeur, G. and Birdal, T. (2024). Variational inference for SDEs
    driven by fractional noise. ICLR 2024.
davies1987:
  short: Davies and Harte (1987)
  full: Davies, R. B. and Harte, D. S. (1987). Tests for Hurst effect. Biometrika 74, 95–101.
gatheral2018:
  short: Gatheral et al. (2018)
  full: >-
    Gatheral, J., Jaisson, T. and Rosenbaum, M. (2018). Volatility is rough. Quantitative Finance
    18, 933–949. arXiv:1410.3394.
gneiting2007:
  short: Gneiting and Raftery (2007)
  full: >-
    Gneiting, T. and Raftery, A. E. (2007). Strictly proper scoring rules, prediction, and
    estimation. Journal of the American Statistical Association 102, 359–378.
corsi2009:
  short: Corsi (2009)
  full: >-
    Corsi, F. (2009). A simple approximate long-memory model of realized volatility. Journal of
    Financial Econometrics 7, 174–196.
glosten1993:
  short: Glosten et al. (1993)
  full: >-
    Glosten, L. R., Jagannathan, R. and Runkle, D. E. (1993). On the relation between the expected
    value and the volatility of the nominal excess return on stocks. Journal of Finance 48,
    1779–1801.
heston1993:
  short: Heston (1993)
  full: >-
    Heston, S. L. (1993). A closed-form solution for options with stochastic volatility with
    applications to bond and currency options. Review of Financial Studies 6, 327–343.
kupiec1995:
  short: Kupiec (1995)
  full: >-
    Kupiec, P. H. (1995). Techniques for verifying the accuracy of risk measurement models. Journal
    of Derivatives 3, 73–84.
peng1994:
  short: Peng et al. (1994)
  full: >-
    Peng, C.-K., Buldyrev, S. V., Havlin, S., Simons, M., Stanley, H. E. and Goldberger, A. L.
    (1994). Mosaic organization of DNA nucleotides. Physical Review E 49, 1685–1689.
talts2018:
  short: Talts et al. (2018)
  full: >-
    Talts, S., Betancourt, M., Simpson, D., Vehtari, A. and Gelman, A. (2018). Validating Bayesian
    inference algorithms with simulation-based calibration. arXiv:1804.06788.
tong2022:
  short: Tong et al. (2022)
  full: >-
    Tong, A., Nguyen-Tang, T., Tran, T. and Choi, J. (2022). Learning fractional white noises in
    neural stochastic differential equations. NeurIPS 2022. We had its appendix and code, not its main part.
vecchia1988:
  short: Vecchia (1988)
  full: >-
    Vecchia, A. V. (1988). Estimation and model identification for continuous spatial processes.
    Journal of the Royal Statistical Society B 50, 297–312.
diebold1995:
  short: Diebold and Mariano (1995)
  full: >-
    Diebold, F. X. and Mariano, R. S. (1995). Comparing predictive accuracy. Journal of Business
    and Economic Statistics 13, 253–263.
li2020:
  short: Li et al. (2020)
  full: >-
    Li, X., Wong, T.-K. L., Chen, R. T. Q. and Duvenaud, D. (2020). Scalable gradients for
    stochastic differential equations. AISTATS 2020. arXiv:2001.01328.
nobis2024:
  short: Nobis et al. (2024)
  full: Nobis, G. and others (2024). Generative fractional diffusion models. NeurIPS 2024.
song2021:
  short: Song et al. (2021)
  full: >-
    Song, Y., Sohl-Dickstein, J., Kingma, D. P., Kumar, A., Ermon, S. and Poole, B. (2021).
    Score-based generative modeling through stochastic differential equations. ICLR 2021.
    arXiv:2011.13456.
n2p:
  short: Anonymous (N2P)
  full: >-
    Anonymous. Noise-to-process transformation: a weak-prior paradigm for single-trajectory
    stochastic process modeling. Manuscript under review. We had its text, without figures or code.
bartosh2025:
  short: Bartosh et al. (2025)
  full: >-
    Bartosh, G., Vetrov, D. and Naesseth, C. A. (2025). SDE Matching: scalable and simulation-free
    training of latent stochastic differential equations. ICML 2025.
garnelo2018:
  short: Garnelo et al. (2018)
  full: >-
    Garnelo, M., Rosenbaum, D., Maddison, C., Ramalho, T., Saxton, D., Shanahan, M., Teh, Y. W.,
    Rezende, D. and Eslami, S. M. A. (2018). Conditional neural processes. ICML 2018, 1704–1713.
wilson2016:
  short: Wilson et al. (2016)
  full: >-
    Wilson, A. G., Hu, Z., Salakhutdinov, R. and Xing, E. P. (2016). Deep kernel learning.
    AISTATS 2016, 370–378.
sendera2021:
  short: Sendera et al. (2021)
  full: >-
    Sendera, M. and others (2021). Non-Gaussian Gaussian processes for few-shot regression.
    NeurIPS 2021, 10285–10298.
zhou2021:
  short: Zhou et al. (2021)
  full: >-
    Zhou, H. and others (2021). Informer: beyond efficient transformer for long sequence time-series
    forecasting. AAAI 2021, 11106–11115.
du2024:
  short: Du et al. (2024)
  full: >-
    Du, W. and others (2024). TSI-Bench: benchmarking time series imputation. arXiv:2406.12747.
