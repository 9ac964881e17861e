"""The upload page, and the JSON endpoint behind it."""
