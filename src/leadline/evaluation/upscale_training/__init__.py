"""Teaching the network that upscales grids. It needs the extra `train`."""
