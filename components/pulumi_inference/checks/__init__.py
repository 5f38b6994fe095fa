"""From rendered services to findings. One small function for each rule, in one registry."""
