"""The menu, the setup wizard and the panel."""
