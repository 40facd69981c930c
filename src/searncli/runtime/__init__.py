"""What every layer needs: worker processes, random draws, errors and arrays."""
