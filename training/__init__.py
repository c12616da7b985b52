"""Training of both recipes with Keras. Installed as `fptv_training`."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
