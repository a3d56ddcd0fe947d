"""Questions asked of the pipeline's results."""
