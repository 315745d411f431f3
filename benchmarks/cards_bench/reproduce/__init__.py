"""The papers' experiments, each with its figures beside ours."""
