"""Reading users' files, and writing caches, checkpoints and folders safely."""
