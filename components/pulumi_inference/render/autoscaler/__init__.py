"""HorizontalPodAutoscalers, ScaledObjects and their queries."""
