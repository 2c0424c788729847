"""What the architectures share: the machine, backbones, batches, weights and the training loop."""
