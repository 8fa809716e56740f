"""Front ends that bring a model to where mail arrives."""
