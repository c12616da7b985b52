"""The sampling, the view and the map that a new model is trained on."""

from fptv_ros.road.scheme import HorizonScheme, Scheme

SCHEME = Scheme(
    spacing=2.5,
    view_width=384,
    view_height=128,
    view_fx=224.0,
    view_fy=360.0,
    view_horizon=28.0,
    mask_width=96,
    mask_height=64,
    map_size=64,
    map_cell=0.6,
    map_row=35.0,
    map_range=42.0,
)
HORIZON = HorizonScheme(
    horizon_rows=80,
    horizon_columns=64,
    horizon_cell=0.6,
    horizon_row=69.5,
    horizon_memory=18.0,
)
VIEW, MASK = SCHEME.view, SCHEME.mask
