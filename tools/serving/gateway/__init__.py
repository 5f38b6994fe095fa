"""The gateway: real Envoy, configured from the live HTTPRoutes, InferencePools and Services."""
