"""What each release of the endpoint picker accepts, and what makes it refuse to start."""
