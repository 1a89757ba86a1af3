"""Pictures, videos and pages. A view draws what it is given."""
