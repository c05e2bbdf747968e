"""What a contract says that no data can break: settings, meanings and its change policy."""
