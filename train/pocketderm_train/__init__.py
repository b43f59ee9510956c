"""From labelled photos to a calibrated student. `pocketderm_train.pipeline.train` does it all."""
