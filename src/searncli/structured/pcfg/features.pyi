BUCKETS: int  # the number of weights that features are hashed into
