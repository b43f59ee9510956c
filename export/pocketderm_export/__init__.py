"""A calibrated student to checked model files. `pocketderm_export.pipeline.export` does it."""
