"""How runs are computed: devices, processes, precision, checkpoints. Editing it retrains nothing."""
