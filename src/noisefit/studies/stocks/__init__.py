"""The stock experiment of Tong et al., under a protocol of our own."""
