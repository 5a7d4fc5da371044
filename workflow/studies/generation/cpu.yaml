# The schedules' study at a size that a workstation without a GPU can finish:
#   noisefit run --configfile workflow/studies/generation/cpu.yaml --config preset=paper
generation:
  forms: [appendix]
  yardsticks: [balanced]
  training:
    steps: 4000
    epochs: 0
    batch: 32
    learning_rate: 0.002
    widths: [32, 64]
    patch: 2
    snapshots: 4
  scoring: { scored_images: 128, curve_images: 48 }
