"""The practice model, which follows rules and needs no download."""
