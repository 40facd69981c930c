"""The formats that hold documents with character offsets: JSON Lines and brat."""
