"""The synthetic experiment of Tong et al.: learning h(t) with a latent SDE."""
