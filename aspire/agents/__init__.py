"""Jobs, and the toolbox through which every agent works on them."""
