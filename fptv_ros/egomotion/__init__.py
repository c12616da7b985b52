"""Motion from the camera alone. Lengths are in camera heights until `odometer.py` scales them."""
