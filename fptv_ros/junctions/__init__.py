"""Where junctions come from: a file, a topic, the detector, or a street map."""
