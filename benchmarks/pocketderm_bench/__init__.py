"""All that measures a model: its answers, its speed and its memory."""
