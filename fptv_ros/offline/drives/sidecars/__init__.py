"""The files that a user gives beside a drive: stamps, poses, GPS and a calibration."""
