"""One module a file format. Only this layer converts signs, units and coordinates."""
