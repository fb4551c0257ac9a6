"""Side-scan pings made ready for the mosaic and the detector. Arrays in, arrays out."""
