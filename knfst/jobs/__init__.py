"""The jobs. Each is a function whose arguments are its rule's named inputs, outputs and params."""
