"""The Deployments and LeaderWorkerSets that run the model."""
