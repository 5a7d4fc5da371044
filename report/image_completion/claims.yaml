# A claim holds if its whole interval lies within `at_least` and `at_most`. The DBPT paper gives no
# tolerances, so these are ours. A published mean may be missed by its published sd.
- id: dbpt_pointwise_psnr_mnist
  headline: DBPT reaches its PSNR on MNIST
  unit: dB
  published_value: 21.65
  source: Noise-to-Process, Table 2
  claim: DBPT reaches the published PSNR on MNIST from 100 pixels.
  published: 21.65 ± 1.32 dB
  measure: Mean PSNR in dB.
  at_least: 20.33
- id: dbpt_ssim_mnist
  source: Noise-to-Process, Table 2
  claim: DBPT reaches the published SSIM on MNIST.
  published: 0.94 ± 0.02
  measure: Mean SSIM.
  at_least: 0.92
- id: dbpt_best_mnist
  source: Noise-to-Process, Table 2
  claim: DBPT completes MNIST better than every baseline.
  published: by 5.07 dB
  measure: Its PSNR less that of the best of the DBPT paper's five baselines, in dB.
  at_least: 0
- id: gp_fails_mnist
  source: Noise-to-Process, Table 2
  claim: The GP falls far behind DBPT on MNIST.
  published: 6.33 against 21.65 dB
  measure: PSNR of DBPT less that of the GP, in dB.
  at_least: 3
- id: dkl_beats_gp_mnist
  source: Noise-to-Process, 4.3
  claim: Deep kernel learning improves on the GP on MNIST.
  published: by 0.43 dB
  measure: Its PSNR less that of the GP, in dB.
  at_least: 0
- id: dbpt_calibrated_mnist
  source: Noise-to-Process, 4.3
  claim: DBPT gives reliable uncertainty on MNIST.
  published: no figure given
  measure: Coverage of its 95% intervals at hidden pixels.
  at_least: 0.9
  at_most: 0.99
- id: dbpt_more_pixels_mnist
  source: Noise-to-Process, Appendix H
  claim: DBPT improves on MNIST as more pixels are observed.
  published: no figure given
  measure: Its smallest gain in PSNR between steps of the sweep, in dB.
  at_least: 0
- id: dbpt_time_mnist
  source: Noise-to-Process, Table 3
  claim: DBPT trains in under a minute on MNIST.
  published: under 1 minute
  measure: Seconds for each fit of a batch.
  untestable: the DBPT paper timed it on a machine with an A100, for a number of steps that it does not give
- id: gp_time_mnist
  source: Noise-to-Process, Table 3
  claim: The GP takes far longer to train on MNIST than DBPT.
  published: 7 minutes against under 1
  measure: Seconds of the GP over those of DBPT.
  untestable: the DBPT paper timed it on a machine with an A100, for a number of steps that it does not give
- id: dbpt_pointwise_psnr_cifar
  headline: DBPT reaches its PSNR on CIFAR
  unit: dB
  published_value: 24.04
  source: Noise-to-Process, Table 2
  claim: DBPT reaches the published PSNR on CIFAR from 500 pixels.
  published: 24.04 ± 2.50 dB
  measure: Mean PSNR in dB.
  at_least: 21.54
- id: dbpt_ssim_cifar
  source: Noise-to-Process, Table 2
  claim: DBPT reaches the published SSIM on CIFAR.
  published: 0.90 ± 0.06
  measure: Mean SSIM.
  at_least: 0.84
- id: dbpt_best_cifar
  source: Noise-to-Process, Table 2
  claim: DBPT completes CIFAR better than every baseline.
  published: by 5.48 dB
  measure: Its PSNR less that of the best of the DBPT paper's five baselines, in dB.
  at_least: 0
- id: gp_fails_cifar
  source: Noise-to-Process, Table 2
  claim: The GP falls far behind DBPT on CIFAR.
  published: 10.57 against 24.04 dB
  measure: PSNR of DBPT less that of the GP, in dB.
  at_least: 3
- id: dkl_beats_gp_cifar
  source: Noise-to-Process, 4.3
  claim: Deep kernel learning improves on the GP on CIFAR.
  published: by 5.31 dB
  measure: Its PSNR less that of the GP, in dB.
  at_least: 0
- id: dbpt_calibrated_cifar
  source: Noise-to-Process, 4.3
  claim: DBPT gives reliable uncertainty on CIFAR.
  published: no figure given
  measure: Coverage of its 95% intervals at hidden pixels.
  at_least: 0.9
  at_most: 0.99
- id: dbpt_more_pixels_cifar
  source: Noise-to-Process, Appendix H
  claim: DBPT improves on CIFAR as more pixels are observed.
  published: no figure given
  measure: Its smallest gain in PSNR between steps of the sweep, in dB.
  at_least: 0
- id: dbpt_time_cifar
  source: Noise-to-Process, Table 3
  claim: DBPT trains in under a minute on CIFAR.
  published: under 1 minute
  measure: Seconds for each fit of a batch.
  untestable: the DBPT paper timed it on a machine with an A100, for a number of steps that it does not give
- id: gp_time_cifar
  source: Noise-to-Process, Table 3
  claim: The GP takes far longer to train on CIFAR than DBPT.
  published: 22 minutes against under 1
  measure: Seconds of the GP over those of DBPT.
  untestable: the DBPT paper timed it on a machine with an A100, for a number of steps that it does not give
- id: cnp_draws_nines
  source: Noise-to-Process, Appendix K
  claim: A CNP trained on nines completes sevens as nines.
  published: shown in a figure
  measure: Share of completed sevens that lie nearer to the mean nine than to the mean seven.
    From 100 pixels.
  at_least: 0.5
- id: cnp_draws_nines_from_all
  source: Noise-to-Process, Appendix K
  claim: That CNP draws nines even when it sees every pixel of a seven.
  published: shown in a figure
  measure: Share of completed sevens that lie nearer to the mean nine than to the mean seven.
  at_least: 0.5
