"""Speed and memory targets, as ratios measured side by side: `python -m benchmarks [topic ...]`."""
