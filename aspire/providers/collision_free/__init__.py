"""Plans around what the cameras see, from depth and the robot's own model alone."""
