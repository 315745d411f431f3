"""What the training of every model shares: settings, batches, the loop and the folder."""
