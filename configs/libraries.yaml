# The libraries that `--skills` knows by name, besides `none` and `shipped`, which is all of skills/.
# Each is the shipped one as it stood when it had learned from these tasks only.
starter: []
