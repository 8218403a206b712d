"""The bridge to real robots: drivers, the safety monitor, and a twin that speaks the same protocols."""
