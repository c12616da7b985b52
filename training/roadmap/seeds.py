"""Which simulator seeds train what. Seeds below a million are never trained on."""

SEGMENTER_SEEDS = range(1_000_000, 2_000_000)
READER_SEEDS = range(2_000_000, 3_000_000)
CALIBRATION_SEEDS = range(3_000_000, 4_000_000)
FNET_SEEDS = range(4_000_000, 5_000_000)
HORIZON_SEEDS = range(5_000_000, 6_000_000)
