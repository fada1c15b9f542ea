# The defaults, as they are.
