"""`inference: ilp`: decoding as an integer linear program, under constraints that no forest can hold."""
