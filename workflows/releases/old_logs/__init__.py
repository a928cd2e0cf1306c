"""Reading a town's or a state's spill log, as it was kept."""
