"""The endpoint picker, its InferencePool and the HTTPRoutes."""
