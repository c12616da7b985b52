"""Measures speed and endurance."""
