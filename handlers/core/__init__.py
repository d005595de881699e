"""What every feature stands on: errors, result events, settings, the state folder, the catalog and locks."""
