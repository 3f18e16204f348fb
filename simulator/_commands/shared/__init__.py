"""What all commands do around their own work: sorting keywords, saving files, and playing games again."""
