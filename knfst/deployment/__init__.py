"""From a config to a model file, and from a model file to verdicts on new rows."""
