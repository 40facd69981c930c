"""Find the labels of a corpus that are likeliest to be wrong."""
