"""The office's side of the packs that the apps send."""
