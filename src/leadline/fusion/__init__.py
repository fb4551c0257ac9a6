"""Methods that set one survey or sensor against another."""
