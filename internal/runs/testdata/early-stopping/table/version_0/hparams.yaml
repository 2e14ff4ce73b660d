max_epochs: 12
seed: 0
