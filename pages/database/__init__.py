"""The pages for another app's database, which `--open` names."""
