"""KNFST in its exact, landmark, incremental and local forms."""
